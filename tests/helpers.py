"""Tiny tokenizers, encoders and labelled data, all made offline."""

import json
import os
import random
import re
import subprocess
import sys
from functools import cache
from itertools import pairwise

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.document import best_name
from spanwise.text.english.kinds import guess_kind

TOKENIZER_KINDS = ("wordpiece", "bpe", "unigram")

PEOPLE = ["Ana Berg", "Ivo Lund", "Mia Holt", "Leo Varga", "Eva Roth", "Tom Okafor"]
TOWNS = ["Oslo", "Lima", "Cork", "Graz", "Pune"]
FIRMS = ["Acme Mills", "Nova Labs", "Delta Works"]
_STATEMENTS = [
    ("{0} was born in {1}.", TOWNS, "LOC", "place of birth", "P19"),
    ("{0} works for {1}.", FIRMS, "ORG", "works for", None),
    ("{0} never saw {1}.", TOWNS, "LOC", None, None),
]


def toy_document(seed):
    """A format 1 record on one person, who is named in full and then by surname."""
    rng = random.Random(seed)
    person = rng.choice(PEOPLE)
    text, entities, relations = "", [{"id": 0, "label": "PER", "mentions": []}], []
    used = set()
    for index, (template, pool, label, relation, wikidata) in enumerate(rng.sample(_STATEMENTS, 3)):
        subject = person if index == 0 else person.split()[1]
        other = rng.choice([name for name in pool if name not in used])
        used.add(other)
        sentence, start = template.format(subject, other), len(text)
        end = start + len(sentence)
        entities[0]["mentions"].append({"start": start, "end": start + len(subject)})
        mention = {"start": end - 1 - len(other), "end": end - 1}
        entities.append({"id": index + 1, "label": label, "mentions": [mention]})
        if relation:
            fact = {"head": 0, "tail": index + 1, "label": relation, "property": wikidata}
            relations.append(fact | {"evidence": [{"start": start, "end": end}]})
        text += sentence + " "
    return {"format": 1, "id": seed, "text": text, "entities": entities, "relations": relations}


def marked(markup, label="PER", score=None):
    """A document from a text with its chains in brackets, as "[0 Ann] met [1 [0 her] son]"."""
    text, opened, chains = "", [], {}
    for chain, closing, plain in re.findall(r"\[(\d+) |(\])|([^][]+)", markup):
        text += plain
        if chain:
            opened.append((int(chain), len(text)))
        elif closing:
            number, start = opened.pop()
            mention = Mention(start, len(text), text[start:], guess_kind(text[start:]), score)
            chains.setdefault(number, []).append(mention)
    ordered = [sorted(chains[n], key=lambda m: (m.start, m.end)) for n in sorted(chains)]
    entities = [Entity(n, best_name(chain), label, chain) for n, chain in enumerate(ordered)]
    return Document(text, entities=entities, unlabelled=frozenset(["relations"]))


def toy_story(seed):
    """A woman and a man in either order, then pronouns and a nominal for them."""
    rng = random.Random(seed)
    pair = [f"[0 {rng.choice(PEOPLE[::2])}]", f"[1 {rng.choice(PEOPLE[1::2])}]"]
    rng.shuffle(pair)
    later = ["[0 She] never saw [1 him].", "[1 He] works for [0 her].", "[1 The man] was born."]
    rng.shuffle(later)
    return marked(" ".join(["{} works for {}.".format(*pair), *later]))


def chain_texts(document):
    return sorted([mention.text for mention in entity.mentions] for entity in document.entities)


def docred_article(**changes):
    return {
        "title": "Berg",
        "sents": [
            ["Ana", "Berg", "(", "born", "in", "Oslo", ")", "wrote", '"', "Snow", '"', "."],
            ["Berg", "'s", "home", "is", "Lima", "."],
        ],
        "vertexSet": [
            [
                {"name": "Berg", "sent_id": 1, "pos": [0, 1], "type": "PER"},
                {"name": "Ana Berg", "sent_id": 0, "pos": [0, 2], "type": "PER"},
            ],
            [{"name": "Lima", "sent_id": 1, "pos": [4, 5], "type": "LOC"}],
            [{"name": "Oslo", "sent_id": 0, "pos": [5, 6], "type": "LOC"}],
        ],
        "labels": [
            {"h": 0, "t": 2, "r": "P19", "evidence": [0]},
            {"h": 0, "t": 1, "r": "P551", "evidence": [1]},
        ],
    } | changes


def toy_claim(seed):
    rng = random.Random(seed)
    verb, label = [("saw", "SUPPORTS"), ("never saw", "REFUTES"), ("works for", "NOT ENOUGH INFO")][
        seed % 3
    ]
    evidence = [["Acme_Mills", n, "Berg works for Lund ."] for n in range(seed % 4)]
    evidence.insert(rng.randint(0, len(evidence)), ["Ana_Berg", 3, f"Berg {verb} Oslo .", 1.0])
    return {"id": seed, "claim": f"Berg saw Oslo {seed % 7}.", "label": label, "evidence": evidence}


def toy_judgements(seed):
    """A passage that says one of two things, with both as claims."""
    rng = random.Random(seed)
    person, town, born = rng.choice(PEOPLE), rng.choice(TOWNS), rng.random() < 0.5
    text = f"{person} {'was born in' if born else 'never saw'} {town}."
    claims = [[f"{person} was born in {town}", born], [f"{person} works for {town}", False]]
    return {"text": text, "claims": claims, "types": {"town": [[text.index(town), len(text) - 1]]}}


def toy_tacred(seed):
    rng = random.Random(seed)
    person, town = rng.choice(PEOPLE).split(), rng.choice(TOWNS)
    verb, label = rng.choice(
        [("was born in", "per:born"), ("works for", "per:employee"), ("never saw", "no_relation")]
    )
    token = [*person, *verb.split(), town, "."]
    places = {
        "subj_start": 0,
        "subj_end": 1,
        "obj_start": len(token) - 2,
        "obj_end": len(token) - 2,
    }
    return {
        "id": f"s{seed}",
        "token": token,
        "relation": label,
        "subj_type": "PERSON",
        "obj_type": "CITY",
        **places,
    }


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@cache
def toy_tokenizer(kind):
    """The serialised tokenizer. It pads and truncates, as many on the hub do."""
    texts = [toy_document(seed)["text"] for seed in range(60)] + ['? < > [ ] / s S E P ). " a']
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if kind == "wordpiece":
        specials = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
        # The trainer breaks ties at random, so this vocabulary is spelled out.
        words = sorted(set(re.findall(r"\w{4,}|\S", " ".join(texts).lower())) - {"okafor"})
        letters = list("abcdefghijklmnopqrstuvwxyz")
        entries = dict.fromkeys([*specials, *words, *letters, *(f"##{c}" for c in letters)])
        vocabulary = {entry: index for index, entry in enumerate(entries)}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.add_special_tokens(specials)
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif kind == "bpe":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=380, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
        )
        tokenizer.train_from_iterator(texts + ["(a). (a)."] * 99, trainer)
    else:
        words = sorted(set(re.findall(r"\w+", " ".join(texts))))
        entries = [(special, 0.0) for special in specials] + [("\u2581", -4.0)]
        entries += [(f"\u2581{word}", -3.0) for word in words]
        entries += [(chr(code), -8.0) for code in range(33, 127)]
        tokenizer = Tokenizer(models.Unigram(entries, unk_id=3))
        tokenizer.add_special_tokens(specials)
        tokenizer.normalizer = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC()])
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    frame = (specials[2], 2), (specials[0], 0)
    framing = processors.RobertaProcessing if kind == "bpe" else processors.BertProcessing
    tokenizer.post_processor = framing(*frame)
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=8, pad_id=1)
    return tokenizer.to_str()


def save_tiny_encoder(folder, kind="wordpiece", masked_lm=False, **changes):
    """A Hugging Face folder with random weights: BERT, RoBERTa or XLM-R by tokenizer."""
    import torch
    import transformers

    tokenizer = Tokenizer.from_str(toy_tokenizer(kind))
    config = transformers.AutoConfig.for_model(
        {"wordpiece": "bert", "bpe": "roberta", "unigram": "xlm-roberta"}[kind],
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=512,
        max_position_embeddings=64,
        pad_token_id=1,
    )
    config.update(changes)
    torch.manual_seed(0)
    family = transformers.AutoModelForMaskedLM if masked_lm else transformers.AutoModel
    family.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


def save_tiny_deberta(folder):
    """An NLI model with DeBERTa-v3's attention and random weights."""
    import torch
    import transformers

    save_tiny_encoder(folder)
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=json.loads((folder / "config.json").read_text())["vocab_size"],
        hidden_size=64,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=2,
        pooler_hidden_size=64,
        initializer_range=0.08,
        relative_attention=True,
        position_biased_input=False,
        position_buckets=16,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
    )
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    return folder


def released_reader(folder):
    from spanwise.learning.encoders.encoder import Encoder
    from spanwise.learning.encoders.released import released_head
    from spanwise.learning.tasks.reader.task import ReaderTask

    encoder, tokenizer = Encoder.pretrained(str(folder), dropout=0)
    return ReaderTask.released(encoder, tokenizer, *released_head(str(folder)))


def run_on_two_processes(arguments):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run(
        [*launch, *map(str, arguments)], check=True, env=os.environ | loopback, timeout=240
    )


TINY_HEADS = {"span_width": 32, "mention_width": 32, "link_width": 16, "pair_width": 32}
TINY_HEADS |= {"path_width": 16, "longest_span": 4}


def mention_spans(document):
    return sorted((m.start, m.end) for entity in document.entities for m in entity.mentions)


def entity_at(document, start):
    [entity] = [e for e in document.entities if any(m.start == start for m in e.mentions)]
    return entity


def assert_well_formed(document, flat_names=True):
    """What format 1 promises of every extracted document."""
    spans = mention_spans(document)
    assert len(set(spans)) == len(spans)
    assert not any(a < c < b < d for (a, b), (c, d) in pairwise(spans)), "mentions cross"
    names = sorted(
        (m.start, m.end) for e in document.entities for m in e.mentions if m.kind == "name"
    )
    assert not flat_names or all(end <= start for (_, end), (start, _) in pairwise(names))
    assert [entity.id for entity in document.entities] == list(range(len(document.entities)))
    for entity in document.entities:
        for mention in entity.mentions:
            assert mention.text == document.text[mention.start : mention.end]
            assert mention.text == mention.text.strip() != ""
            assert 0 <= mention.score <= 1
    for relation in document.relations:
        assert relation.head != relation.tail
        assert max(relation.head, relation.tail) < len(document.entities)
        assert 0 <= relation.score <= 1
        assert relation.evidence
        assert all(0 <= span.start < span.end <= len(document.text) for span in relation.evidence)


HOSTILE = [
    '=cmd|"/c calc"!A1',
    '</script><img src=x onerror="window.ran=1"><!--',
    'a "b" \\ ]]> &amp; ;=1+1,',
    "\x1b[2J\x00\x07\ud800 \U0001f600",
    "`}) DETACH DELETE n //",
]


def hostile_document(words):
    """`words` stand as the id, the name, the type, the relation and the evidence."""
    text = f"{words} met Ivo."
    ivo = Mention(len(text) - 4, len(text) - 1, "Ivo", score=0.9)
    entities = [
        Entity(0, words, words, [Mention(0, len(words), words, score=0.9)]),
        Entity(1, "Ivo", "PER", [ivo]),
    ]
    relations = [Relation(0, 1, words, None, 0.75, [Span(0, len(text))])]
    return Document(text, id=words, entities=entities, relations=relations)
