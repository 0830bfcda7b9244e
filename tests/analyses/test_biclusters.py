import io
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from kbcedu.analyses import analyse_biclusters, analyse_genes
from kbcedu.report.bicluster_summary import order_families

SHARED = Path(__file__).parents[3] / "shared/files"
real_files = pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are absent")
SHEET = pd.MultiIndex.from_product(
    [[1, 2, 3], [0, 15, 60, 120], ["wt", "<b>mut&"]], names=["rep", "minute", "strain"]
).to_frame(index=False)
SHEET.index = pd.Index([f"<i>s{j}" for j in range(24)], name="sample")
MODULES = {
    "early": (range(30), SHEET["minute"].isin([15, 60])),
    "mutant": (range(30, 55), SHEET["strain"] != "wt"),
    "hidden": (range(55, 75), np.isin(range(24), [0, 5, 10, 15, 19, 20])),
}
IDS = pd.Index([f"ENSG{i:05}" for i in range(1500)], name="gene")
ANNOTATION = pd.DataFrame(
    {"symbol": [f"Sym{i}" for i in range(1500)], "description": "a gene"}, IDS
)
ANNOTATION.iloc[[3, 900], 1] = "heat </script><b>shock"
ANNOTATION.iloc[901, 1] = "Myeloperoxidase precursor"
GENE_SETS = {"early": [f"SYM{i}" for i in range(30)], "decoy": list(IDS[500:560])}


def make_counts(modules=MODULES, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.lognormal(5, 1, (1500, 1)) * np.ones(24)
    for genes, samples in modules.values():
        means[np.ix_(genes, samples)] *= 8
    means[-1] = 0
    return pd.DataFrame(rng.negative_binomial(30, 30 / (30 + means)), IDS, SHEET.index)


def run_analysis(*sources, **options):
    return analyse_biclusters(*sources, say=str, **options)


def find_bicluster(results, *names):
    """The row of the bicluster that has the most of these symbols or IDs."""
    genes = results.tables["genes"].query("bicluster >= 0")
    is_named = genes.filter(["gene", "symbol"]).isin(names).any(axis=1)
    number = is_named.groupby(genes["bicluster"]).sum().idxmax()
    return results.tables["biclusters"].set_index("bicluster").loc[number]


@pytest.fixture(scope="module")
def results():
    return run_analysis(
        make_counts(), SHEET, annotation=ANNOTATION, gene_sets=GENE_SETS, bicluster_figures=True
    )


@pytest.fixture(scope="module")
def directory(results, tmp_path_factory):
    return results.save(tmp_path_factory.mktemp("result"))


def test_each_bicluster_is_described_by_the_column_that_it_follows(results):
    early, mutant, hidden = (find_bicluster(results, f"Sym{g[0]}") for g, _ in MODULES.values())
    assert early["explained_by"] == "minute" and early["where_up"].endswith("minute is 15, 60")
    assert mutant["explained_by"] == "strain" and mutant["where_up"].endswith("<b>mut&")
    assert pd.isna(hidden["explained_by"]) and "<i>s" not in hidden["where_up"]
    assert len(results.tables["associations"]) == len(results.tables["biclusters"]) * 3
    levels = results.tables["levels"].query("bicluster == @early.name and column == 'minute'")
    assert np.ptp(levels["level"]) == pytest.approx(3, abs=0.3)
    activity = results.tables["activity"].set_index("sample")[f"bicluster_{early.name}"]
    assert (activity > 0).equals(MODULES["early"][1])


def test_files_give_what_frames_give_and_the_sheet_does_not_steer_the_search(results, tmp_path):
    make_counts().to_csv(tmp_path / "counts.csv")
    alone = run_analysis(tmp_path / "counts.csv").tables["genes"]
    pd.testing.assert_frame_equal(alone, results.tables["genes"][list(alone)])


def test_three_against_three_is_described_but_not_tested():
    samples = SHEET.query("minute == 0")
    results = run_analysis(make_counts()[samples.index], samples[["strain"]])
    mutant = find_bicluster(results, *IDS[30:55])
    assert mutant["where_up"].endswith("<b>mut&") and pd.isna(mutant["explained_by"])


def test_a_time_course_is_told_in_intervals_and_ordered_by_peak():
    sheet = SHEET.assign(minute=SHEET["minute"].astype(str) + " min")
    results = run_analysis(make_counts(), sheet, time="minute")
    assert find_bicluster(results, IDS[0])["where_up"] == "at 15 to 60 min"
    assert results.tables["biclusters"]["peak_time"].is_monotonic_increasing
    peaks = results.tables["time_course"].set_index("gene")["peak_time"]
    assert set(peaks[IDS[:30]]) <= {15, 60} and len(peaks) == len(results.findings.X)


def test_yeast_shows_its_wave_and_calls_the_drift_a_drift():
    results = run_analysis("yeast")
    peaks = results.tables["time_course"].set_index("symbol")["peak_time"]
    histones = peaks.filter(regex="^H(TA|TB|HT|HF)")
    assert histones.between(peaks["CLN2"], peaks["CLB2"]).mean() > 0.5
    assert 83 < results.record["fitted_period"] < 89
    assert find_bicluster(results, "CLN2")[["pattern", "best_gene_set"]].tolist() == [
        "rhythm",
        "G1",
    ]
    drifts = results.tables["biclusters"].query("pattern == 'drift'")
    assert len(drifts) and drifts[["peak_time", "best_gene_set"]].isna().all(axis=None)


@pytest.mark.parametrize("batch", [SHEET["rep"], SHEET["rep"].map("run {}".format)])
def test_adjusting_removes_a_batch_and_keeps_the_rest(batch):
    counts = make_counts(MODULES | {"batch": (range(100, 140), SHEET["rep"] == 2)})
    genes = run_analysis(counts, SHEET.assign(rep=batch), adjust_for="rep").tables["genes"]
    listed = set(genes.query("bicluster >= 0")["gene"])
    assert len(listed & set(IDS[100:140])) <= 2 and len(listed & set(IDS[:55])) >= 50


def test_the_variable_genes_are_chosen_after_adjusting():
    counts = make_counts(MODULES | {"batch": (range(100, 300), SHEET["rep"] == 2)})
    options = {"n_variable": 55, "standardize": True}
    X = run_analysis(counts, SHEET, adjust_for="rep", preparing=options).findings.X
    assert X.index.isin(IDS[:55]).sum() >= 50
    np.testing.assert_allclose(X.std(axis=1, ddof=0), 1)


@pytest.mark.parametrize("clusters", ["auto", 4])
def test_adjusted_noise_gives_no_bicluster(clusters):
    sheet = SHEET.assign(donor=[f"d{j // 2}" for j in range(24)])[:8]
    counts = make_counts({})[sheet.index]
    results = run_analysis(counts, sheet, adjust_for=["donor"], clusters=clusters)
    assert results.tables["biclusters"].empty


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"adjust_for": "copy", "label_column": "strain"}, "confounded"),
        ({"adjust_for": "batch"}, "`adjust_for='batch'` matches no column"),
        ({"time": "strain"}, "`time='strain'`"),
        ({"period": 24}, "`period` needs `time`"),
    ],
)
def test_an_option_that_the_sheet_cannot_meet_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        run_analysis(make_counts(), SHEET.assign(copy=SHEET["strain"]), **options)


def test_families_stay_together_and_those_that_follow_the_sheet_come_first():
    table = pd.DataFrame(
        {"parent": [-1, -1, 0, 1, 3], "p_explained": [None, None, None, None, 0.01]}
    )
    assert order_families(table)["depth"].to_dict() == {1: 0, 3: 1, 4: 2, 0: 0, 2: 1}
    assert list(order_families(table).index) == [1, 3, 4, 0, 2]


def test_enrichment_matches_symbols_and_warns_when_it_cannot(results):
    best = results.tables["enrichment"].nsmallest(1, "p").iloc[0]
    assert (best["set"], best["bicluster"]) == ("early", find_bicluster(results, "Sym0").name)
    assert best["overlap"] == len(best["genes"].split(", ")) >= 28 and results.warnings == []
    assert run_analysis(make_counts(), gene_sets={"early": GENE_SETS["early"]}).warnings


def test_repeated_ids_that_are_not_merged_give_a_report():
    counts = make_counts().set_axis([f"g{i % 750}" for i in range(1500)])
    results = run_analysis(counts, SHEET, preparing={"merge": False}, time="minute")
    assert find_bicluster(results, "g40")["explained_by"] == "strain"
    assert "g40" in results.render_report()


def test_gseapy_reads_the_gene_lists(results, directory, tmp_path):
    gseapy = pytest.importorskip("gseapy", reason="GSEApy is not installed")
    sets = gseapy.read_gmt(str(directory / "biclusters.gmt"))
    assert sets == {f"bicluster_{k}": ids for k, ids in results.findings.get_members().items()}
    selection = analyse_genes(make_counts(), SHEET, label_column="strain", genes=5, say=str)
    ranking = selection.save(tmp_path) / "genes.rnk"
    ranked = gseapy.prerank(str(ranking), sets, permutation_num=20).res2d.set_index("Term")
    assert abs(ranked["ES"][f"bicluster_{find_bicluster(results, 'Sym30').name}"]) > 0.95


def test_figures_keep_their_text_and_come_in_three_formats(results, directory):
    with zipfile.ZipFile(io.BytesIO(results.files["bicluster_figures.zip"])) as archive:
        assert len(archive.namelist()) == len(results.tables["biclusters"])
        figure = archive.read(f"bicluster_{find_bicluster(results, 'Sym30').name}.svg")
    assert {"Sym30", "<b>mut&"} <= set(ElementTree.fromstring(figure).itertext())
    for name in ("heatmap", "associations"):
        assert (directory / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (directory / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "minute" in " ".join(
            ElementTree.parse(directory / f"{name}.svg").getroot().itertext()
        )
    methods = (directory / "methods.txt").read_text("utf-8")
    assert methods.count("Tsai and Chiu 2010") == 2 and "Smyth" not in methods


def test_the_search_finds_any_gene_by_id_symbol_or_description(results, directory, page):
    page.goto((directory / "report.html").as_uri())
    early = f"is in bicluster {find_bicluster(results, 'Sym3').name}"
    for query, expected in {
        "SYM3": [f"Sym3 (ENSG00003) {early}"],
        "ensg00003.12": [f"Sym3 (ENSG00003) {early}"],
        "myeloperoxidase": ["Sym901 (ENSG00901) is in no bicluster"],
        "Sym900, myeloperoxidase": ["Sym900", "Sym901"],
        "Sym900 Sym901 nonesuch": ["Sym900", "Sym901", "nonesuch"],
        "heat </": ["heat </script><b>shock"],
        "ENSG01499": ["was left out"],
    }.items():
        page.fill("#search", query)
        expect(page.locator("#hits li")).to_contain_text(expected)


def test_the_page_sorts_and_plots_offline_and_keeps_text_as_text(results, directory, page):
    errors = []
    page.on("pageerror", errors.append)
    page.on("request", lambda request: request.url.startswith("http") and errors.append(request))
    page.set_viewport_size({"width": 1200, "height": 700})
    page.goto((directory / "report.html").as_uri())
    assert page.locator(".main-svg").count() == 0
    page.locator("#contents").get_by_role("button", name="genes").first.click()
    sizes = page.locator("#contents td:nth-child(2)").all_inner_texts()
    assert list(map(int, sizes)) == sorted(results.tables["biclusters"]["genes"])
    section = page.locator(f"#bicluster-{find_bicluster(results, 'Sym30').name}")
    section.scroll_into_view_if_needed()
    expect(section.locator(".xtick").first).to_have_text("<b>mut&")
    section.locator(".point").first.hover(force=True)
    expect(section.locator(".hovertext")).to_contain_text("<i>s")
    with page.expect_download() as download:
        section.locator(".modebar-btn[data-title^=Download]").first.click()
    assert download.value.suggested_filename.endswith(".svg")
    assert page.locator("b, i").count() == 0 and errors == []


def test_without_scripts_the_page_has_every_member_and_says_what_to_press(results, directory, page):
    static_page = page.context.browser.new_page(java_script_enabled=False)
    static_page.goto((directory / "report.html").as_uri())
    assert "Trust HTML" in static_page.locator("body").inner_text()
    member_count = results.tables["biclusters"]["genes"].sum()
    assert static_page.locator(".genes tbody tr").count() == member_count


def test_long_names_fit_a_narrow_screen(tmp_path, page):
    counts = make_counts().add_prefix("sample" * 20).add_prefix("gene" * 30, axis=0)
    sheet = pd.DataFrame({"medium" * 9: (SHEET["strain"] * 20).to_numpy()}, counts.columns)
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto((run_analysis(counts, sheet).save(tmp_path) / "report.html").as_uri())
    expect(page.locator(".cue").first).to_be_visible()
    page.locator("section").last.scroll_into_view_if_needed()
    page.locator(".main-svg").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_partition_keeps_agreement_apart_from_direction():
    results = run_analysis("yeast", clusters=4)
    assert {"where_up", "where_down", "where_the_genes_agree"} <= set(results.tables["biclusters"])
    assert "weights" in results.figures


@real_files
def test_fission_yeast_has_a_stress_module_that_peaks_early():
    sheet, genes = SHARED / "fission_samples.csv", SHARED / "fission_genes.csv.gz"
    results = run_analysis(SHARED / "fission_counts.csv.gz", sheet, annotation=genes, time="minute")
    stress = find_bicluster(results, "hsp9", "ctt1")
    assert stress["explained_by"] == "minute" and "15 to 30" in stress["where_up"]


@real_files
def test_airway_tells_the_treatment_from_the_cell_lines_which_adjusting_removes():
    files = SHARED / "airway_rawcounts.csv.gz", SHARED / "airway_metadata.csv"
    plain, adjusted = run_analysis(*files), run_analysis(*files, adjust_for="celltype")
    for results, has_cell_lines in ((plain, True), (adjusted, False)):
        steroid = find_bicluster(results, "ENSG00000103196", "ENSG00000120129")
        assert steroid["where_up"].endswith("dex is treated") and steroid["explained_by"] == "dex"
        descriptions = results.tables["biclusters"]["where_up"]
        assert descriptions.str.contains("celltype").any() == has_cell_lines
