site_name: mbsp
docs_dir: .
site_dir: ../site
strict: true
hooks: [hooks.py]
exclude_docs: |
  examples/
  hooks.py
  mkdocs.yml
theme:
  name: material
  font: false
extra_css: [site.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions: [attr_list, mkdocs-click, pymdownx.superfences, tables]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [..]
          options:
            extensions: [hooks.py]
            docstring_style: null
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - Home: index.md
  - quickstart.md
  - Mine text: [facts.md, names.md, search.md, documents.md, corpora.md, extraction.md, ask.md, ontology.md, compress.md]
  - Parse: [parsing.md, formats.md, tokenizer.md, semantics.md, ecosystem.md, server.md]
  - Correct and train: [explaining.md, correcting.md, training.md, languages.md, distilling.md, evaluation.md, optimize.md]
  - Classify: [timbl.md, classifier.md]
  - Coming from: [from-spacy.md, from-timbl.md, from-mbsp.md]
  - cascade.md
  - Reference: [reference/commands.md, reference/api.md, windows.md, limits.md, models/english.md, models/classic.md, CHANGELOG.md]
  - Figures:
      - figures/index.md
      - Speed: figures/speed.md
      - Accuracy: figures/accuracy.md
      - The classic model and distilling: figures/classic.md
      - Facts: figures/facts.md
      - Names: figures/names.md
      - Senses and roles: figures/semantics.md
      - Search: figures/search.md
      - Documents: figures/documents.md
      - The tokenizer: figures/tokenizer.md
      - Other languages: figures/treebanks.md
      - Training: figures/training.md
      - Correcting: figures/correcting.md
      - The k-NN learner: figures/learner.md
      - Tuning: figures/optimize.md
      - Extraction and ranking: figures/extraction.md
      - Ask, ontology and compress: figures/apps.md
      - The server: figures/server.md
  - developing.md
