const MAX_HIT_COUNT = 50;
const stripVersion = (name) => name.replace(/^(ens[a-z]*\d+|[a-z]{2}_\d+)\.\d+(_\d+)?$/, "$1");
let genes; // parsed at the first search

function loadGenes() {
  const index = JSON.parse(document.getElementById("search-index").textContent);
  return index.id.map((id, row) => {
    const [symbol, description] = [index.symbol[row], index.description[row]];
    const names = [id, ...id.split("|"), symbol].map((name) => stripVersion(name.toLowerCase()));
    const text = `${id} ${symbol} ${description}`.toLowerCase();
    return { id, symbol, description, names, text, biclusters: index.biclusters[row] };
  });
}

// Genes of that name come before those whose description holds the term.
function findGenes(term) {
  const name = stripVersion(term);
  const named = genes.filter((gene) => gene.names.includes(name));
  return [...named, ...genes.filter((gene) => gene.text.includes(term))];
}

// Commas separate terms. So do spaces, unless the words occur together in a description.
function splitTerms(query) {
  if (findGenes(query).length) return [query];
  return query.split(/\s*[,;]\s*/).flatMap((part) => (part && findGenes(part).length ? part : part.split(/\s+/)));
}

function describeGene({ id, symbol, description, biclusters }) {
  const name = symbol && symbol !== id ? `${symbol} (${id})` : id;
  const links = (biclusters ?? []).flatMap((number, position) => [
    position ? ", " : "is in ",
    Object.assign(document.createElement("a"), {
      href: `#bicluster-${number}`,
      textContent: `bicluster ${number}`,
    }),
  ]);
  const absence = biclusters ? "is in no bicluster" : "was left out when the data were prepared";
  return [`${name} `, ...(links.length ? links : [absence]), description && `: ${description}`];
}

document.getElementById("search").oninput = (event) => {
  const query = event.target.value.trim().toLowerCase();
  const list = document.getElementById("hits");
  const addLine = (...parts) => list.appendChild(document.createElement("li")).append(...parts);
  list.replaceChildren();
  if (!query) return;
  genes ??= loadGenes();
  const terms = splitTerms(query).filter(Boolean);
  const hitsByTerm = terms.map(findGenes);
  // Each term's best hit comes first, so that a common word cannot crowd the others out.
  const hits = [...new Set([...hitsByTerm.flatMap((hits) => hits.slice(0, 1)), ...hitsByTerm.flat()])];
  for (const gene of hits.slice(0, MAX_HIT_COUNT)) addLine(...describeGene(gene));
  if (hits.length > MAX_HIT_COUNT) addLine(`and ${hits.length - MAX_HIT_COUNT} more`);
  const unknown = terms.filter((_, position) => !hitsByTerm[position].length);
  if (unknown.length) addLine(`No gene in the file matches ${unknown.join(", ")}.`);
};
