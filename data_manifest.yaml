# Every data set that the book can use; docs/data.md explains the fields.
# The sizes and checksums of the archives come from other projects' public code, and have not been
# checked against a download.

sample-mandarin:
  description: 138 Taiwan Mandarin syllables in all four tones, by a man and a woman, joined into word lists.
    Their sex is judged from F0.
  language: cmn
  stands_in_for: THCHS-30
  licence: 'The man: GPL-3 or LGPL-3. The woman: CC BY 3.0.'
  credit: 'gcin-voice: Edward Der-Hua Liu; Chu Lo and the ChionMeilin committee'
  redistributable: true
  embedded:
    folder: mandarin
    origin: Debian package gcin-voice, by scripts/make_sample.py
    version: 0~20170223-3
    size: 2882011
    checksum: sha256:1096603d348fbf9e36e8b379df63c83465bb86463ecf04ecc2f8e70ba9234932

sample-english:
  description: Telephone prompts of six words or more by one professional speaker, with TextGrids from this project's
    aligner.
  language: eng
  stands_in_for: IMS radio news
  licence: CC BY-SA 3.0
  credit: 'Asterisk core sounds: Allison Smith'
  redistributable: true
  speaker: Allison Smith
  sex: female
  embedded:
    folder: english
    origin: Debian packages asterisk-core-sounds-en and -en-g722, by scripts/make_sample.py
    version: 1.6.1-1
    size: 4534442
    checksum: sha256:c15f584373e67ff56629d9c45b1f654c32af11e7a121fb980241ebc1fb14b2dd

common-voice-zh:
  description: 450 read Mandarin sentences by 45 speakers, mostly men, with transcripts in hanzi.
  language: cmn
  stands_in_for: THCHS-30 and MAGICDATA
  licence: CC0, as reported by a third party's copy. Mozilla asks that its downloads not be re-hosted, so no page
    plays them.
  credit: Mozilla Common Voice contributors
  parts:
  - git: https://github.com/leeqingming-BOL/mychinesemultipa.git
    commit: eef2d99b9e0b7dfd75265dfa3e0646ba94b99667
    files: common-voice-zh.txt
    size: 25223081
    checksum: sha256:af13883e10df67853a34791fa5f1ec689e6cf3ee7adf6d9f780ba487c93aa0cd

common-voice-zh-large:
  description: 2,240 read Mandarin sentences by the 45 speakers of common-voice-zh, which it includes. No speaker has
    more than 210, so that none has a tenth of the syllables.
  language: cmn
  stands_in_for: THCHS-30
  licence: CC0, as reported by a third party's copy. Mozilla asks that its downloads not be re-hosted, so no page
    plays them.
  credit: Mozilla Common Voice contributors
  parts:
  - git: https://github.com/leeqingming-BOL/mychinesemultipa.git
    commit: eef2d99b9e0b7dfd75265dfa3e0646ba94b99667
    files: common-voice-zh-large.txt
    size: 116192242
    checksum: sha256:52f80f41ec42663cf9bcf4bc450f7a93b67e293149aa59378e590b14506b3d9e

common-voice-zh-train:
  description: 3,856 read Mandarin sentences by 226 other speakers, to train on. It shares no speaker and no sentence
    with common-voice-zh-large.
  language: cmn
  stands_in_for: MAGICDATA
  licence: CC0, as reported by a third party's copy. Mozilla asks that its downloads not be re-hosted, so no page
    plays them.
  credit: Mozilla Common Voice contributors
  parts:
  - git: https://github.com/leeqingming-BOL/mychinesemultipa.git
    commit: eef2d99b9e0b7dfd75265dfa3e0646ba94b99667
    files: common-voice-zh-train.txt
    size: 203766475
    checksum: sha256:a5216b8c6af9974830305e61e0af791040756a5435743322489e5200eb41f6d7

common-voice-vi:
  description: 625 read Vietnamese sentences by 57 speakers marked as northern, with transcripts.
  language: vie
  stands_in_for: VIVOS
  licence: CC0, as reported by a third party's copy. Mozilla asks that its downloads not be re-hosted, so no page
    plays them.
  credit: Mozilla Common Voice contributors
  parts:
  - git: https://github.com/TUT888/VietnameseAccentRecognition.git
    commit: 81f7c581b2e48a01ce2e2d942d3b0c1cf7a87cec
    files: common-voice-vi.txt
    size: 16742820
    checksum: sha256:ba79457ae1b8492c7ebe2740251ec9895b86b84be6e2ba5baec8499c0b26321e

common-voice-vi-south:
  description: 460 read Vietnamese sentences that are marked as southern (366) or central (94), with transcripts.
    Those dialects merge the tones hỏi and ngã.
  language: vie
  stands_in_for: VIVOS
  licence: CC0, as reported by a third party's copy. Mozilla asks that its downloads not be re-hosted, so no page
    plays them.
  credit: Mozilla Common Voice contributors
  parts:
  - git: https://github.com/TUT888/VietnameseAccentRecognition.git
    commit: 81f7c581b2e48a01ce2e2d942d3b0c1cf7a87cec
    files: common-voice-vi-south.txt
    size: 13136070
    checksum: sha256:46e2efc4f28240c3d8feeae6f88775a2c83de4666bf520e559a8ab8dea194cc5

audio-cmn:
  description: 415 Mandarin syllables in four tones by one woman, one to a file.
  language: cmn
  stands_in_for: Tone Perfect
  licence: CC BY-SA 3.0
  credit: 'audio-cmn: Wang Chen, Hugo Lopez and Nicolas Vion'
  redistributable: true
  speaker: Wang Chen
  sex: female
  parts:
  - git: https://github.com/hugolpz/audio-cmn.git
    commit: ff9ed3d0c631195bd2c06f39450f3264c7124040
    files: audio-cmn.txt
    size: 16289104
    checksum: sha256:d4bae1bbfe0a48d963d56f5a6bc08709de92780d4b28701c10cca27c708910b8

muong:
  description: F0 for each glottal cycle of five Kim Thuong Muong tones, by 5 women and 10 men.
  language: mtq
  kind: F0 tables
  stands_in_for: Chokri
  licence: 'Tables: MIT. The recordings behind them: CC BY-NC-SA 3.0.'
  credit: Minh-Chau Nguyen (2021)
  parts:
  - git: https://github.com/MinhChauNGUYEN/CLD2025_EGG.git
    commit: 2feeab9a38a4a970b49c1ab730403923b533dc51
    files: muong.txt
    size: 41813570
    checksum: sha256:1b344499653a379ac0883277b21612b2e2aedab9402699b7f9294954b4ac9dc2

kerstin:
  description: 180 read German sentences by one woman, with transcripts.
  language: deu
  stands_in_for: IMS radio news
  licence: CC0
  credit: Rhasspy
  redistributable: true
  speaker: Kerstin
  sex: female
  parts:
  - git: https://github.com/rhasspy/dataset-voice-kerstin.git
    commit: f73127135cf80d6ef52aef6af58c49774f4fd625
    files: kerstin.txt
    size: 28049017
    checksum: sha256:f1f8420f5baf9f0ea4a0f2be1ef0d0053eab037080a2e4e7e0d671aa55c5ce86

kerstin-full:
  description: 1,365 read German sentences by one woman, 1.8 hours, with transcripts. Of a sentence that she
    read twice, the first reading.
  language: deu
  stands_in_for: IMS radio news
  licence: CC0
  credit: Rhasspy
  redistributable: true
  speaker: Kerstin
  sex: female
  parts:
  - git: https://github.com/rhasspy/dataset-voice-kerstin.git
    commit: f73127135cf80d6ef52aef6af58c49774f4fd625
    files: kerstin-full.txt
    size: 213496108
    checksum: sha256:f2774c4267f6efc0c8f9fcb885f44125168342db01780968a00d66b5d372c8de

kathleen:
  description: 1,131 CMU Arctic sentences read by one American woman, an hour, with transcripts. Of each prompt,
    her last take; of two prompts with the same text, the first.
  language: eng
  stands_in_for: IMS radio news
  licence: CC0
  credit: Rhasspy
  redistributable: true
  speaker: Kathleen
  sex: female
  parts:
  - git: https://github.com/rhasspy/dataset-voice-kathleen.git
    commit: c51cb971036a127359b43c621f26ca5081eab13e
    files: kathleen.txt
    size: 662744084
    checksum: sha256:7c33ed1bd6b290ba3f60c30e75d05153c5b58adddba385b13b8180621ca2f157

ljspeech:
  description: 79 consecutive clips of an English audiobook, with Montreal Forced Aligner TextGrids.
  language: eng
  stands_in_for: IMS radio news
  licence: 'Audio: public domain. TextGrids: MIT. Both as reported by third parties'' copies.'
  credit: 'LJSpeech: Keith Ito and Linda Johnson. TextGrids: Chung-Ming Chien'
  redistributable: true
  speaker: Linda Johnson
  sex: female
  parts:
  - git: https://github.com/Aliaa-Kashwa/Deep-learning-based-end-to-end-speech-recognition.git
    commit: ac5950f9a87e754e655ba32db1d98598b22ac0c7
    files: ljspeech-audio.txt
    size: 23060090
    checksum: sha256:6c41ad4f0dacfca75688e1b6375e47a88977ac7f7d9bb39890879ddde61ef831
  - git: https://github.com/SitholeDavid/masters-final.git
    commit: 019b99b6114efbb2764ce295da464a3a8be2e0e0
    files: ljspeech-textgrids.txt
    size: 527446
    checksum: sha256:c79b35f3cd9d9190e9b343ec1dffa6c3482d7b799159302eb325267e84a4df99

librispeech-sample:
  description: Four utterances each of 28 LibriSpeech speakers. They are training data of wav2vec2-base-960h.
  language: eng
  stands_in_for: LibriSpeech
  licence: CC BY 4.0, as reported by a third party's copy
  credit: 'LibriSpeech: Panayotov et al. (2015)'
  redistributable: true
  parts:
  - git: https://github.com/zhangrui0712/Voice-Age.git
    commit: c13f844098b754edb9c60b8deb1aa586bc461d8a
    files: librispeech-sample.txt
    size: 25869640
    checksum: sha256:656f148477bd1b51e8f8d2d757563fbfc16bfcfc6fe40d6d4ec8c67c0da2d8af

librispeech-5h:
  description: Five hours of LibriSpeech by 28 speakers, known as train-clean-5. They are training data of
    wav2vec2-base-960h.
  language: eng
  stands_in_for: LibriSpeech
  licence: CC BY 4.0, as reported by a third party's copy
  credit: 'LibriSpeech: Panayotov et al. (2015)'
  redistributable: true
  parts:
  - git: https://github.com/zhangrui0712/Voice-Age.git
    commit: c13f844098b754edb9c60b8deb1aa586bc461d8a
    files: librispeech-5h.txt
    size: 344954092
    checksum: sha256:102885be43b5d0f873a76eaf3406b540d5f7e506dafc8ac89633aa1535ed68f9

thchs30-sample:
  description: 12 utterances in THCHS-30's own layout.
  stands_in_for: THCHS-30
  language: cmn
  licence: Apache-2.0, as reported by a third party's copy
  credit: 'THCHS-30: Dong Wang and Xuewei Zhang (2015)'
  redistributable: true
  parts:
  - git: https://github.com/DengBoCong/hlp.git
    commit: 1cf596e870bc1ebd017fc39c4c2e5ba7d74c367e
    files: thchs30-sample.txt
    size: 3433692
    checksum: sha256:75504d350e8c0bbe859f34e87889d392db8d812f3dfe7d4e1cd6954ea3d27088

thchs30-aligned:
  description: 11 THCHS-30 utterances with another aligner's TextGrids, the reference for ours.
  stands_in_for: THCHS-30
  language: cmn
  licence: 'Audio: Apache-2.0, as reported by a third party''s copy. TextGrids: MIT.'
  credit: 'THCHS-30: Dong Wang and Xuewei Zhang (2015). TextGrids: techsword/forced-alignment-toolkit'
  redistributable: true
  speaker: A2
  parts:
  - git: https://github.com/techsword/forced-alignment-toolkit.git
    commit: eb48f85d4b7d9a4946e6fced6507ff07da00fcee
    files: thchs30-aligned.txt
    size: 3467714
    checksum: sha256:a5dae4c000f1ef58afb9b5f56bbf4b02097457b18d618ebef9c2e0337f2197ab

thchs30-text:
  description: The pinyin and hanzi of all THCHS-30 utterances, without audio.
  kind: text
  language: cmn
  licence: Apache-2.0, as reported by a third party's copy
  credit: 'THCHS-30: Dong Wang and Xuewei Zhang (2015)'
  parts:
  - git: https://github.com/nl8590687/ASRT_SpeechRecognition.git
    commit: 563d718fa2034a9197eb112dbb511747e5e6cd28
    files:
    - datalist/thchs30/cv.syllable.txt
    - datalist/thchs30/test.syllable.txt
    - datalist/thchs30/train.syllable.txt
    size: 2320084
    checksum: sha256:063aeea6c4550c620485222e62e4e16ead91a3fa8f585ab800a6bb6b093936ef
  - git: https://github.com/zw76859420/ASR_WORD.git
    commit: 5c8a42efa8570b467125cef683bd455e2c6c6a0a
    files:
    - datalist/cv.word.txt
    - datalist/test.word.txt
    - datalist/train.word.txt
    size: 1859857
    checksum: sha256:7b883e08e043096aee423f17f35ef6efa904740fede27172dd0146ac18b52644

thchs30:
  description: 30 hours of read Mandarin, with transcripts.
  language: cmn
  licence: Apache-2.0
  credit: 'THCHS-30: Dong Wang and Xuewei Zhang (2015)'
  redistributable: true
  parts:
  - url: https://www.openslr.org/resources/18/data_thchs30.tgz
    size: 6453425169
    checksum: md5:2d2252bde5c8429929e1841d4cb95e90

vivos:
  description: 15 hours of read Vietnamese, with transcripts. The training part is read, as in Shen et al. (2024).
  language: vie
  licence: CC BY-NC-SA 4.0
  credit: 'VIVOS: Hieu-Thi Luong and Hai-Quan Vu (2016)'
  subfolder: part1/vivos/train
  parts:
  - url: https://zenodo.org/record/7068130/files/vivos.tar.gz
    size: 1474408300
    checksum: sha256:147477f7a7702cbafc2ee3808d1c142989d0dbc8d9fce8e07d5f329d5119e4ca

librispeech:
  description: 960 hours of English audiobooks, with transcripts.
  language: eng
  licence: CC BY 4.0
  credit: 'LibriSpeech: Panayotov et al. (2015)'
  redistributable: true
  parts:
  - url: https://www.openslr.org/resources/12/train-clean-100.tar.gz
    checksum: sha256:d4ddd1d5a6ab303066f14971d768ee43278a5f2a0aa43dc716b0e64ecbbbf6e2
  - url: https://www.openslr.org/resources/12/train-clean-360.tar.gz
    checksum: sha256:146a56496217e96c14334a160df97fffedd6e0a04e66b9c5af0d40be3c792ecf
  - url: https://www.openslr.org/resources/12/train-other-500.tar.gz
    checksum: sha256:ddb22f27f96ec163645d53215559df6aa36515f26e01dd70798188350adcb6d2

magicdata:
  description: 755 hours of read Mandarin, with transcripts. No checksum is known, so only its size is checked.
  language: cmn
  licence: CC BY-NC-ND 4.0
  credit: Magic Data Technology Co., Ltd. (2019)
  parts:
  - url: https://www.openslr.org/resources/68/train_set.tar.gz
    size: 52627842921
  - url: https://www.openslr.org/resources/68/dev_set.tar.gz
    size: 1035537823
  - url: https://www.openslr.org/resources/68/test_set.tar.gz
    size: 2201936013

tone-perfect:
  description: 9,840 Mandarin syllables by three women and three men, one to a file.
  language: cmn
  licence: By agreement with its makers
  credit: Tone Perfect, Michigan State University
  request: Ask for it at https://tone.lib.msu.edu, then give the path of the folder of MP3 files, with language
    cmn.

chokri:
  description: Five Chokri tones by five women and two men.
  language: nri
  kind: F0 tables
  licence: Not published
  credit: The authors of "Multi-class identification of tonal contrasts in Chokri"
  request: No public copy was found. Ask the paper's authors, then give the path of the recordings or the F0 table.

ims-radio-news:
  description: German radio news with prosodic labels.
  language: deu
  licence: Not published
  credit: IMS, University of Stuttgart
  request: No public copy was found. Ask the IMS in Stuttgart, then give the path of the recordings, with language
    deu.
