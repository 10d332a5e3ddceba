"""What a claim model's manifest says, and how it is asked about types."""

from typing import Annotated

import msgspec

from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Windowing

TASK = "claims"  # and the name of the subfolder in which a reader keeps such a model
BUNDLED_CLAIMS = f"reader-en/{TASK}"
STAGES = ("encode", "spans")
Probability = Annotated[float, msgspec.Meta(gt=0, lt=1)]


class ClaimSettings(msgspec.Struct, frozen=True, kw_only=True):
    window: Annotated[int, msgspec.Meta(ge=16)] = 192  # subword tokens of a passage
    longest_span: Annotated[int, msgspec.Meta(ge=1)] = 10  # words of an entity of an own type
    min_score: Probability = 0.5  # below it, a claim is not stated
    screen_threshold: Probability = 0.15  # below it, a claim is not read jointly with its passage
    sure_threshold: Probability = 0.97  # nor is it above this
    probe_threshold: Probability = 0.03  # below it, a wording is tried on no pair of a passage
    span_threshold: Probability = 0.3  # below it, a span does not have a type
    candidate_threshold: Probability = 0.1  # from it on, a claim about its type may confirm it
    bias: float = 0.0  # added to a claim's logit, since a run asks more false claims than training
    apart_bias: float = -2.5  # added as well where a claim's entities are in different sentences

    def windowing(self, tokenizer: SubwordTokenizer) -> Windowing:
        return Windowing(tokenizer, self.window, self.window // 3, self.longest_span)


def type_query(name: str, description: str = "") -> str:
    name = name.replace("_", " ")
    return f"{name}: {description}" if description else name


def typing_claim(mention: str, type_name: str) -> str:
    article = "an" if type_name[0].lower() in "aeiou" else "a"
    return f"{mention} is {article} {type_name.replace('_', ' ')}"
