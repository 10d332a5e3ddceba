"""An encoder that keeps its masked-LM head, and runs it on chosen states alone."""

from copy import copy

import transformers
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from spanwise.learning.encoders.encoder import Encoder


class MaskedLmEncoder(Encoder):
    family = transformers.AutoModelForMaskedLM

    def vocabulary_logits(self, states: Tensor) -> Tensor:
        """(state, width) to (state, vocabulary).

        Every architecture names and builds its head differently. So the whole model is called,
        with a body that only hands over these states. Both are copies, since threads share them.
        """
        whole, body = copy(self.transformer), copy(self.transformer.base_model)
        given = BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=states[None])
        body.forward = lambda *_, **__: given
        whole._modules = whole._modules | {whole.base_model_prefix: body}
        logits: Tensor = whole(inputs_embeds=states[None])[0][0]
        return logits
