import random
from collections import Counter

import pytest

from processing_zero import batch_windows, make_windows, split_words
from spans_zero import Spans
from tests import tiny

KINDS = ["roberta", "bert", "xlm-roberta"]


def offered_spans(text, model):
    """The character offsets of each span that some window offers, with repeats."""
    found = []
    for window in make_windows(text, model.tokenizer, model.config):
        batch = batch_windows([window], model.tokenizer.pad_token_id)
        spans = Spans.enumerate(batch["words"], batch["owned_tokens"], model.config)
        ends = zip(spans.first_word[spans.mask], spans.last_word[spans.mask], strict=True)
        found += [(window.word_offsets[a][0], window.word_offsets[b][1]) for a, b in ends]
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call O'Dea  &  SØN, Ltd.", ["Call", "O", "'", "Dea", "&", "SØN", ",", "Ltd", "."]),
        ("去成都3天", ["去", "成", "都", "3", "天"]),
        ("cafe\u0301 नमस्ते", ["cafe\u0301", "नमस्ते"]),
        ("\ufeffa\u00a0b\u200bc\r\n", ["a", "b", "c"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert [text[start:end] for start, end in split_words(text)] == expected


@pytest.mark.parametrize("kind", KINDS)
def test_spans_have_no_space_at_their_edges(encoder_folder, kind):
    offered = offered_spans("See  Orla Venn", tiny.new_model(encoder_folder(kind)))
    assert sorted(offered) == [(0, 3), (0, 9), (0, 14), (5, 9), (5, 14), (10, 14)]


@pytest.mark.parametrize("kind", KINDS)
def test_part_of_a_cjk_clause_is_a_span(encoder_folder, kind):
    assert (4, 6) in offered_spans("她明天去成都开会。", tiny.new_model(encoder_folder(kind)))


@pytest.mark.parametrize("kind", KINDS)
def test_text_that_spells_a_special_token_stays_text(encoder_folder, kind):
    model = tiny.new_model(encoder_folder(kind))
    tokenizer = model.tokenizer
    text = f"Type {tokenizer.mask_token} or {tokenizer.sep_token} here."
    (window,) = make_windows(text, tokenizer, model.config)
    assert not set(window.input_ids[1:-1]) & set(tokenizer.all_special_ids)


def test_line_endings_and_unicode_forms_give_the_same_tokens(model):
    clean, saved = "Zoë met\nIvo", "\ufeffZoe\u0308\u00a0met \r\n\tIvo\r\n"
    first, second = (make_windows(t, model.tokenizer, model.config) for t in (clean, saved))
    assert first[0].input_ids == second[0].input_ids


@pytest.mark.parametrize("seed", range(20))
def test_each_short_span_is_offered_by_exactly_one_window(encoder_folder, seed):
    rng = random.Random(seed)
    model = tiny.new_model(
        encoder_folder(rng.choice(KINDS)),
        window_size=rng.randrange(20, 40),
        window_overlap=rng.randrange(12, 17),
        max_span_words=3,
    )
    text = " ".join(rng.choices(["so", "Orla", "Venn", "xy", ").", "7"], k=rng.randrange(1, 90)))
    words = split_words(text)
    expected = [(a[0], b[1]) for i, a in enumerate(words) for b in words[i : i + 3]]
    assert Counter(offered_spans(text, model)) == Counter(expected)
