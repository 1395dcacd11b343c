# Pull requests are checked on GitHub's own machines. The book is published from main.
# To re-execute it on a GPU, set the repository variable GPU_RUNNER to your runner's label. See docs/ci.md.
name: book

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      profile:
        description: The profile to run on the GPU
        type: choice
        options: [open, quick, paper]
        default: open
      chapters:
        description: Chapters to run on the GPU, separated by spaces. All, if empty
        type: string
        default: ""

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/tonebook/data
          key: inputs-${{ hashFiles('data_manifest.yaml', 'notebooks/*.py') }}
          restore-keys: inputs-
      - name: Install the tests' references
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends weka default-jre-headless r-base-core r-cran-mgcv fonts-noto-cjk
      - run: make lint
      - run: make test
      - run: make book
      - uses: actions/upload-pages-artifact@v5
        with:
          name: quick
          path: _build/html

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/cache@v6
        with:
          path: ~/.cache/huggingface
          key: models-${{ runner.os }}-${{ hashFiles('notebooks/*.py') }}
          restore-keys: models-${{ runner.os }}-
      - run: python -m pip install --requirement requirements.txt
      - run: python -m pip install --no-deps --editable .
      - run: python -m pytest -q

  gpu:
    needs: quick
    # Never for a pull request, so that a fork's code cannot reach the runner.
    if: vars.GPU_RUNNER != '' && github.ref == 'refs/heads/main' && (github.event_name == 'push' || github.event_name == 'workflow_dispatch')
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 4320
    env:
      PROFILE: ${{ inputs.profile || 'open' }}
      CHAPTERS: ${{ inputs.chapters }}
      TONEBOOK_DEVICE: cuda # So that a runner without a GPU fails.
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      # A runner of your own keeps its home folder, and with it the data and models.
      - if: runner.environment == 'github-hosted'
        uses: actions/cache@v6
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/tonebook/data
          key: gpu-${{ env.PROFILE }}-${{ hashFiles('data_manifest.yaml', 'notebooks/*') }}
          restore-keys: gpu-${{ env.PROFILE }}-
      - run: make setup
      - name: Compare the GPU's features with the processor's
        run: .venv/bin/pytest -q tests/test_cuda.py
      - name: Execute the notebooks
        run: |
          read -ra chapters <<< "$CHAPTERS"
          .venv/bin/tonebook build --profile "$PROFILE" -- "${chapters[@]}"
      - uses: actions/upload-pages-artifact@v5
        with:
          name: gpu
          path: _build/html

  publish:
    needs: [quick, gpu]
    if: >-
      !cancelled() && github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
      && needs.quick.result == 'success' && (needs.gpu.result == 'success' || needs.gpu.result == 'skipped')
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.gpu.result == 'success' && 'gpu' || 'quick' }}
