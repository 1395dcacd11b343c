format: jb-book
root: book/index
parts:
  - caption: Chapters
    chapters:
      - file: notebooks/speech_primer
        sections:
          - file: book/studies/speech_primer
      - file: notebooks/tone_encoding
        sections:
          - file: book/studies/tone_encoding
      - file: notebooks/fine_tuning
        sections:
          - file: book/studies/fine_tuning
      - file: notebooks/learning_trajectories
        sections:
          - file: book/studies/learning_trajectories
      - file: notebooks/chokri_classifiers
        sections:
          - file: book/studies/chokri_classifiers
      - file: notebooks/intonation_classes
        sections:
          - file: book/studies/intonation_classes
      - file: notebooks/ciwgan
        sections:
          - file: book/studies/ciwgan
  - caption: Findings
    chapters:
      - file: book/scorecard
  - caption: Manual
    chapters:
      - file: docs/your-recordings
      - file: docs/field-study
      - file: docs/own-analysis
      - file: docs/running
      - file: docs/notebooks
      - file: docs/sweeps
      - file: docs/ci
      - file: docs/corpora
      - file: docs/f0-tables
      - file: docs/aligner
      - file: docs/data
      - file: docs/probing
      - file: docs/training
      - file: docs/classifiers
      - file: docs/intonation
      - file: docs/ciwgan
      - file: docs/voice-measures
      - file: docs/results
      - file: docs/speed
      - file: book/api
  - caption: Sources
    chapters:
      - file: book/references
      - file: book/credits
