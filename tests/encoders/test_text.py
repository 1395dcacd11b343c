import numpy as np
import pytest
import torch
import transformers

import tonebook
from support import in_a_row, voice, write_recording


def test_each_character_gets_its_own_state_in_context(tmp_path):
    folder, characters = tmp_path / "bert", "今天气很好"
    vocabulary = {token: n for n, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters])}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    bert = transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).eval()
    bert.save_pretrained(folder)
    write_recording(tmp_path / "speech" / "a", {"syllables": in_a_row(list("今天天气很好"))})
    states = tonebook.encode_text(tonebook.load_corpus(tmp_path / "speech", language="cmn"), folder)
    with torch.no_grad():
        stock = torch.cat(bert(torch.tensor([[2, 5, 6, 6, 7, 8, 9, 3]]), output_hidden_states=True).hidden_states)
    np.testing.assert_allclose(states, stock[:, 1:-1].transpose(0, 1), atol=1e-5)

    write_recording(tmp_path / "speech" / "pinyin", {"syllables": in_a_row(["ma1"])}, voice(140, 2))
    with pytest.raises(tonebook.InputError, match="1 syllables of 'speech' have no character"):
        tonebook.encode_text(tonebook.load_corpus(tmp_path / "speech", language="cmn"), folder)
    for take in range(9):
        write_recording(
            tmp_path / "speech" / f"b{take}", {"syllables": in_a_row(list("今天天气很好"))}, voice(160 + take, 2)
        )
    states = tonebook.encode_text(tonebook.load_corpus(tmp_path / "speech", language="cmn"), folder)
    with torch.no_grad():
        unknown = torch.cat(bert(torch.tensor([[2, 1, 3]]), output_hidden_states=True).hidden_states)
    np.testing.assert_allclose(states[-1], unknown[:, 1], atol=1e-5)


def test_thchs30_keeps_its_characters_beside_textgrids_in_pinyin(tmp_path):
    write_recording(tmp_path / "data" / "A2_0", {"syllables": in_a_row("ni3 hao3")})
    (tmp_path / "data" / "A2_0.wav.trn").write_text("你好\nni3 hao3\n", encoding="utf-8")
    assert tonebook.load_corpus(tmp_path / "data").syllables["hanzi"].tolist() == ["你", "好"]


def test_spelling_that_holds_the_tone_is_refused(tmp_path):
    corpus = tonebook.load_corpus(write_recording(tmp_path / "a", {"syllables": in_a_row("má bà")}), language="vie")
    with pytest.raises(tonebook.InputError, match="give the tone away"):
        tonebook.encode_text(corpus, "unused")
