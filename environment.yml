# conda env create -f environment.yml && conda activate kbcedu && kbcedu lab
name: kbcedu
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - anywidget
  - beautifulsoup4
  - click
  - hypothesis
  - ipywidgets
  - jinja2
  - joblib
  - jsonschema
  - jupyterlab
  - matplotlib-base
  - nbval
  - numpy
  - openpyxl
  - pandas
  - pillow
  - pip
  - plotly
  - pooch
  - pytest
  - scikit-learn
  - scipy
  - seaborn-base
  - sympy
  - threadpoolctl
  - tqdm
  - xopen
  - pip:
      - -e .[test]
