"""Tiny random encoders with tokenizers of each kind, and a few labelled sentences."""

import re
import string

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from modeling_zero import ZeroForTokenClassification
from zero_ner.records import Entity, Record

SENTENCE = "Orla Venn moved to Tromsø."
LABELS = ["person", "city"]
ARCHITECTURES = [
    *((kind, r) for kind in ("roberta", "bert", "xlm-roberta") for r in ("cloze", "boundary")),
    ("luke", "boundary"),
]
_MARKED = [
    "[Orla Venn|person] moved to [Lyon|city] .",
    "[Kyoto|city] was new to [Ivo|person] .",
    "We met [Mara Holt|person] in [Port Said|city] .",
    "Nothing much happened .",
    "[Ivo|person] and [Orla Venn|person] left [Kyoto|city] .",
    "It rained in [Lyon|city] .",
]
_WORDS = sorted(
    set(re.findall("[A-Za-z]+", " ".join(_MARKED)))
    | {"other", "thing", "things", "people", "cities", "so", "ship", "dish", "town"}
)


def record_of(marked):
    text, entities = "", []
    for plain, word, label in re.findall(r"([^\[]*)(?:\[(.+?)\|(.+?)\])?", marked):
        text += plain
        if word:
            entities.append(Entity(len(text), len(text) + len(word), label))
            text += word
    return Record(text, entities, is_tokenized=True)


RECORDS = [record_of(marked) for marked in _MARKED]


def as_results(record):
    return [
        {"entity_group": label, "word": record.text[start:end], "start": start, "end": end}
        for start, end, label in record.entities
    ]


def _numbered(tokens):
    return {token: index for index, token in enumerate(dict.fromkeys(tokens))}


def _byte_pairs():
    steps = [("Ġ" + word[:end], word[end]) for word in _WORDS for end in range(len(word))]
    merges = list(dict.fromkeys([*steps, (")", ".")]))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    return {"vocab": _numbered([*tokens, *map("".join, merges)]), "merges": merges}


def _tokenizer(kind):
    characters = string.ascii_letters + string.digits + string.punctuation + "øØ"
    if kind == "roberta":
        return transformers.RobertaTokenizer(**_byte_pairs())
    if kind == "luke":
        entities = _numbered(["[PAD]", "[UNK]", "[MASK]", "[MASK2]"])
        return transformers.LukeTokenizer(**_byte_pairs(), entity_vocab=entities)
    if kind == "bert":
        specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        tokens = [*specials, *characters, *(f"##{c}" for c in characters), *_WORDS]
        return transformers.BertTokenizer(vocab=_numbered(tokens), do_lower_case=False)
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *characters, *(f"▁{w}" for w in _WORDS)]
    return transformers.XLMRobertaTokenizer(vocab=[(p, -1.0) for p in [*pieces, "<mask>"]])


def save_encoder(kind, folder, hidden_size=32, dropout=0.1):
    tokenizer = _tokenizer(kind)
    entity_settings = {"entity_vocab_size": 4, "entity_emb_size": 8} if kind == "luke" else {}
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        hidden_size=hidden_size,
        intermediate_size=2 * hidden_size,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=130,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.2,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        **entity_settings,
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def new_model(encoder, **settings):
    """It proposes spans before any training, so that no test compares two empty lists."""
    torch.manual_seed(0)
    settings = {"proposal_threshold": 0.0, "proposer_size": 32, **settings}
    model = ZeroForTokenClassification.from_encoder(encoder, **settings)
    model.add_domain("travel", LABELS)
    return model
