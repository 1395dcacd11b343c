name: tonebook
channels: [conda-forge]
dependencies:
  - python=3.14
  - git
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
