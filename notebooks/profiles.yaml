# A profile names the runs of each chapter, and a run is only a set of parameters. `quick` is the notebooks' defaults.
quick: {}

open:
  speech_primer:
    english: {corpus: librispeech-sample, recognised: 112}

  tone_encoding:
    mandarin:
      <<: &seven_models
        models:
          facebook/wav2vec2-base-960h: non-tonal
          openai/whisper-tiny.en: non-tonal
          openai/whisper-base.en: non-tonal
          openai/whisper-small.en: non-tonal
          openai/whisper-tiny: tonal
          openai/whisper-base: tonal
          openai/whisper-small: tonal
        encoding: trimmed
        precision: bfloat16
        untrained: false
        repeats: 1
        nonlinear: true
      corpus: common-voice-zh-large
      third_tone_sandhi: true
      training_sizes: [100, 1000, 10000]
    vietnamese: {<<: *seven_models, corpus: common-voice-vi}
    vietnamese-south: {<<: *seven_models, corpus: common-voice-vi-south, nonlinear: false, tone_map: {"4": "3"}}
    mandarin-small: {corpus: common-voice-zh, precision: bfloat16, text_corpus: thchs30-text}
    mandarin-cues:
      corpus: common-voice-zh
      encoding: unpadded
      untrained: false
      text_model: ""
      repeats: 1
      nonlinear: true
      ablations: [flatten, swap, alone, convolutions]
      ablated_models: [openai/whisper-tiny.en]
      third_tone_sandhi: true
      moved_ms: [20, 40]
      training_sizes: [100, 300, 1000, 3000]

  fine_tuning:
    mandarin: {seeds: 3}

  learning_trajectories:
    mandarin:
      corpus: common-voice-zh
      model: ""
      other_corpus: librispeech-sample
      pretraining: &miniature {steps: 4000, checkpoints: 7}
      reference_models:
        facebook/wav2vec2-base-960h: non-tonal
        openai/whisper-tiny.en: non-tonal
        openai/whisper-tiny: tonal
    isolated:
      corpus: audio-cmn
      model: ""
      own_corpus: common-voice-zh
      reserve_own: true # So these are the checkpoints of the run above.
      other_corpus: librispeech-sample
      pretraining: *miniature
      reference_models: {}
    learner: {reference_models: {}}
    listeners:
      corpus: common-voice-zh-large
      model: ""
      encoding: trimmed
      precision: bfloat16
      reference_models:
        openai/whisper-tiny: tonal
        openai/whisper-tiny.en: non-tonal
        openai/whisper-base: tonal
        openai/whisper-base.en: non-tonal
        openai/whisper-small: tonal
        openai/whisper-small.en: non-tonal

  chokri_classifiers:
    muong: {corpus: muong, resplits: 20}

  intonation_classes:
    german: {corpus: kerstin-full, global_classes: 6, local_classes: 9, paper_design: true, text_model: ""}
    english: {corpus: kathleen, global_classes: 6, local_classes: 9}

  ciwgan:
    mandarin: {voices: [male], recipes: [paper, paper-faster, pitch, guided], train_steps: 2400}
    trials:
      voices: [male]
      seed: 100
      train_steps: 2400
      layer_seeds: 0
      trials:
        paper-faster: {recipe: paper-faster}
        altered: {recipe: altered}
        contour with a penalty: {recipe: contour, pitch_weight: 0.5, naturalness: 0.5}
        guided by a frozen Q: {recipe: guided, q_learning_rate: 1.0e-9, pitch_weight: 0}
        guided by a fast Q: {recipe: guided, q_learning_rate: 0.01}
        guided: {recipe: guided}
    women:
      more_corpora: [audio-cmn]
      voices: [female]
      recipes: [guided]
      seeds: 5
      train_steps: 3600
      network: {sample_rate: 1200}
      layer_seeds: 0

paper:
  # The primer re-runs no paper, so it has no parameters here.
  intonation_classes:
    german:
      corpus: ims-radio-news # No public copy is known: give your own with -p corpus PATH -p language deu.
      global_classes: 6
      local_classes: 9
      paper_design: true
  chokri_classifiers:
    chokri:
      corpus: chokri # No public copy is known: give your own with -p corpus PATH.
      protocol: published
      resplits: 20
  tone_encoding:
    mandarin: &tone_encoding
      corpus: thchs30
      protocol: published
      encoding: published
      models:
        facebook/wav2vec2-base: non-tonal
        LeBenchmark/wav2vec2-FR-1K-base: non-tonal
        kehanlu/mandarin-wav2vec2: tonal
        nguyenvulebinh/wav2vec2-base-vi: tonal
        wcfr/wav2vec2-conformer-rel-pos-base-cantonese: tonal
    vietnamese: {<<: *tone_encoding, corpus: vivos}
  fine_tuning:
    mandarin: &fine_tuning
      corpus: thchs30
      protocol: published
      encoding: published
      pairs:
        - [facebook/wav2vec2-base, facebook/wav2vec2-base-960h, non-tonal]
        - [kehanlu/mandarin-wav2vec2, kehanlu/mandarin-wav2vec2-aishell1, tonal]
        - [nguyenvulebinh/wav2vec2-base-vi, nguyenvulebinh/wav2vec2-base-vi-vlsp2020, tonal]
      model: ""
    vietnamese: {<<: *fine_tuning, corpus: vivos}
  learning_trajectories:
    mandarin: &checkpoints
      corpus: thchs30
      protocol: published
      encoding: published
      model: ""
      reference_models: {}
      series_training: {English: non-tonal, Mandarin: tonal}
      series:
        English:
          5000: techsword/wav2vec2-base-english-librispeech730h@ckpt-5000
          15000: techsword/wav2vec2-base-english-librispeech730h@ckpt-15000
          25000: techsword/wav2vec2-base-english-librispeech730h@ckpt-25000
          35000: techsword/wav2vec2-base-english-librispeech730h@ckpt-35000
          45000: techsword/wav2vec2-base-english-librispeech730h@ckpt-45000
          55000: techsword/wav2vec2-base-english-librispeech730h@ckpt-55000
          65000: techsword/wav2vec2-base-english-librispeech730h@ckpt-65000
          75000: techsword/wav2vec2-base-english-librispeech730h@ckpt-75000
          85000: techsword/wav2vec2-base-english-librispeech730h@ckpt-85000
        Mandarin:
          5000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-5000
          15000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-15000
          25000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-25000
          35000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-35000
          45000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-45000
          55000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-55000
          65000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-65000
          75000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-75000
          85000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-85000
    listeners:
      <<: *checkpoints
      series:
        English: {85000: techsword/wav2vec2-base-english-librispeech730h@ckpt-85000}
        Mandarin: {85000: techsword/wav2vec2-base-mandarin-magicdata@ckpt-85000}
  ciwgan:
    mandarin:
      corpus: tone-perfect # By request only: give your copy with -p corpus PATH -p language cmn.
      voices: [all, male, female]
      recipes: [paper]
      train_steps: 69500
      network: {channels: [1024, 512, 256, 128, 64], sample_rate: 16000, batch: 64}
      vectors: 2460
      f0_range: [60, 350]
