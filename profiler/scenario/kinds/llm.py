"""What a scenario may say of a language model."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from typing_extensions import override

from devices.specs.base import BadKey, File, Spec
from devices.specs.units import Quantity, Size
from profiler.scenario.problems import from_validation

MOST_TOKENS = 10_000_000
Tokens = Annotated[int, Field(ge=1, le=MOST_TOKENS)]
Parameters = Annotated[int, Field(ge=1000, le=10**14)]
ModelSize = Annotated[
    float, Quantity("size", "B", ("GB", "MB", "kB", "B"), "4.9 GB", positive=True)
]


class Lengths(Spec):
    """A number of tokens can vary from request to request.

    Give `median` and `p90` for a log-normal distribution, or `low` and `high` for a uniform one.
    """

    median: Tokens | None = None
    """Half of the requests have fewer tokens than this."""
    p90: Tokens | None = None
    """Nine in ten requests have fewer tokens than this."""
    low: Tokens = 1
    """No request has fewer tokens than this, in either distribution."""
    high: Tokens | None = None
    """No request has more tokens than this, in either distribution."""

    @override
    def check(self) -> None:
        if (self.median is None) != (self.p90 is None) or not (self.median or self.high):
            raise ValueError("give a median and a p90, or a low and a high")
        if self.median and self.p90 and self.p90 < self.median:
            raise BadKey("p90", "must be at least the median")
        if self.high and self.high < self.low:
            raise BadKey("high", "must be at least the low")


def number_or(value: Any, distribution: type[Lengths] = Lengths, number: Any = Tokens) -> Any:
    """Checks it as one or the other, so that a mistake is not reported for both."""
    kind: Any = distribution if isinstance(value, dict | Lengths) else number
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problem = from_validation(error, kind)
        raise BadKey(problem.path, problem.text) from None


Length = Annotated[int | Lengths, BeforeValidator(number_or)]


class LlmModel(Spec):
    """A language model is described by its shape, so you need no weights.

    Give a well-known `name`, a `file`, or `parameters`. Any counts that you give replace those of
    the name or the file.
    """

    kind: Literal["llm"]
    """This selects a language model."""
    name: str | None = None
    """This names a well-known model, such as `llama-3.2-1b`. Any other name is only a label, and
    needs a `file` or `parameters` beside it.
    """
    file: File | None = None
    """The shape is read from this GGUF file or Hugging Face `config.json`, in place of the name's.
    Only the header of a GGUF file is read.
    """
    parameters: Parameters | None = None
    """The model has this many parameters. Beside a name or a file, this scales that shape and keeps
    its bits for each parameter.
    """
    active_parameters: Parameters | None = None
    """In a mixture of experts, one token uses this many of the parameters. By default the number
    comes from the name or the file.
    """
    output_parameters: Parameters | None = None
    """This many of the parameters are in the output layer, which runs once for a whole prompt. By
    default the number comes from the name or the file, and is otherwise none.
    """
    size_bytes: ModelSize | None = None
    """The weights have this size, which must come to between 1 and 32 bits for each parameter. Give
    this or `bits`, but not both.
    """
    bits: Annotated[float, Field(ge=1, le=32)] | None = None
    """Each parameter takes this many bits. With neither `bits` nor `size`, each weight of a file
    has the bits that the file states, and any other model has those of its usual GGUF file.
    """
    kv_per_token_bytes: Size | None = None
    """Each token of context adds this much to the key-value cache. By default it follows from the
    shape, at 16 bits for each value.
    """
    prompt_tokens: Length = 512
    """Each prompt has this many tokens, besides the system prompt and the history. Give a number or
    a distribution.
    """
    answer_tokens: Length = 128
    """Each answer has this many tokens. Give a number or a distribution."""
    requests: File | None = None
    """This CSV file lists real requests in the columns `prompt_tokens` and `answer_tokens`. It
    takes the place of those two keys.
    """
    history: bool = False
    """With `true`, each session is one conversation: a prompt follows all the earlier ones and their
    answers. With no `workload.session`, a phone's whole run is one.
    """
    system_tokens: Annotated[int, Field(ge=0, le=MOST_TOKENS)] = 0
    """Every prompt begins with the same system prompt, of this many tokens."""
    prompt_cache: bool = True
    """Each side keeps what it has seen of the system prompt and the history, and reads only the
    rest. Under `server_model`, `false` turns off the server's cache alone.
    """
    token_size_bytes: Size = 4
    """The text of one token has this size."""
    envelope_bytes: Size = 200
    """Each message carries this much besides its text, as the chunks of an OpenAI-compatible stream
    do.
    """
    served_as: str | None = None
    """`measure` asks an endpoint for the model by this name. By default it uses `name`."""
    reasoning_effort: str | None = None
    """`measure` asks an endpoint for this much reasoning, such as `none` or `minimal`."""

    @override
    def check(self) -> None:
        if not (self.name or self.file or self.parameters):
            raise ValueError("give a well-known `name`, a `file`, or `parameters`")
        if self.size_bytes and self.bits:
            raise BadKey("bits", "give a size or the bits, and set the other to null")
