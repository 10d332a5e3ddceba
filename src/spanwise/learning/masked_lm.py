"""An encoder that keeps its masked-LM head, and runs it on chosen states alone."""

from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from spanwise.learning.encoder import Encoder


class MaskedLmEncoder(Encoder):
    """Its `transformer` comes from `AutoModelForMaskedLM`."""

    def vocabulary_logits(self, states: Tensor) -> Tensor:
        """(state, width) to (state, vocabulary).

        Every architecture names and builds its head differently. So the whole model is called,
        with a body that only hands over these states.
        """
        body = self.transformer.base_model
        given = BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=states[None])
        body.forward = lambda *_, **__: given
        try:
            logits: Tensor = self.transformer(inputs_embeds=states[None])[0][0]
        finally:
            del body.forward
        return logits
