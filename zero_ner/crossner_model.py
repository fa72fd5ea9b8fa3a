"""The model of a CrossNER run: an encoder or a saved model, with the run's domains stored in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from configuration_zero import READOUTS, ZeroConfig
from label_embeddings.crossner import CROSSNER_DOMAINS, plain_name
from label_embeddings.lookup import VECTOR_URLS, look_up, stack
from modeling_zero import ZeroForTokenClassification
from zero_ner.loading import load_model, model_type_of


@dataclass
class ModelArguments:
    model_name_or_path: str = field(
        metadata={"help": "A RoBERTa, BERT, XLM-R or LUKE encoder, or a saved ZERO model."}
    )
    label_embeddings: str | None = field(
        default=None,
        metadata={"help": "Where label vectors come from.", "choices": ["encoder", *VECTOR_URLS]},
    )
    readout: str | None = field(
        default=None,
        metadata={"help": "Default: boundary with word vectors, else cloze.", "choices": READOUTS},
    )
    vectors_file: str | None = field(
        default=None, metadata={"help": "Word vectors as .txt, .gz or .zip, instead of a download."}
    )
    label_words: list[str] = field(
        default_factory=list, metadata={"help": "Other words for labels, as in 'misc=other thing'."}
    )
    max_span_words: int | None = field(
        default=None, metadata={"help": "The longest entity of a new model. Default: 16."}
    )


def _wordings(
    domains: Mapping[str, list[str]], label_words: list[str]
) -> dict[str, dict[str, str]]:
    labels = {
        name: sorted({*CROSSNER_DOMAINS.get(name, ()), *found}) for name, found in domains.items()
    }
    labels = {**{name: list(known) for name, known in CROSSNER_DOMAINS.items()}, **labels}
    words = {label: plain_name(label) for names in labels.values() for label in names}
    for item in label_words:
        label, _, wording = item.partition("=")
        if label not in words or not wording.strip():
            raise ValueError(f"--label_words takes LABEL=WORDS, with a known label, not {item!r}.")
        words[label] = wording
    return {name: {label: words[label] for label in names} for name, names in labels.items()}


def _load_saved(arguments: ModelArguments) -> ZeroForTokenClassification:
    model = load_model(arguments.model_name_or_path)
    for flag, saved in [
        ("label_embeddings", model.config.label_source),
        ("readout", model.config.readout),
        ("max_span_words", model.config.max_span_words),
    ]:
        if getattr(arguments, flag) not in (None, saved):
            raise ValueError(f"{arguments.model_name_or_path} was built with --{flag} {saved}.")
    return model


def build_model(
    arguments: ModelArguments, domains: Mapping[str, list[str]]
) -> ZeroForTokenClassification:
    """`domains` holds the labels found in the run's data. CrossNER's others are added too."""
    wordings = _wordings(domains, arguments.label_words)
    is_saved = model_type_of(arguments.model_name_or_path) == ZeroConfig.model_type
    model = _load_saved(arguments) if is_saved else None
    source = model.config.label_source if model else arguments.label_embeddings or "encoder"
    if model and not arguments.label_words:
        stored = model.domains
        if all(
            name in stored and set(found) <= set(stored[name]) for name, found in domains.items()
        ):
            return model

    vectors = dict.fromkeys(wordings)
    settings = {"readout": arguments.readout, "max_span_words": arguments.max_span_words}
    if source != "encoder":
        every_wording = {wording for domain in wordings.values() for wording in domain.values()}
        known = look_up(every_wording, source, arguments.vectors_file)
        # A domain that the run does not use is left out if the file lacks one of its labels.
        vectors = {
            name: stack(domain, known)
            for name, domain in wordings.items()
            if name in domains or known.keys() >= set(domain.values())
        }
        size = len(next(iter(known.values())))
        settings.update(readout=arguments.readout or "boundary", label_size=size)
    elif arguments.vectors_file is not None:
        raise ValueError("--vectors_file needs --label_embeddings glove or numberbatch.")
    model = model or ZeroForTokenClassification.from_encoder(
        arguments.model_name_or_path,
        label_source=source,
        **{name: value for name, value in settings.items() if value is not None},
    )
    for name in vectors:
        model.add_domain(name, wordings[name], vectors[name])
    return model
