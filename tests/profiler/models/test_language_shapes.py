"""A language model's shape from its name, a config.json or a GGUF file, and searches along it."""

import json
import struct
from random import Random

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.models.llm.shapes import notes_on, shape_of
from profiler.scenario.kinds.llm import LlmModel
from tests.profiler.engine.test_language import BASE

SMOL = {
    "model_type": "llama",
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_attention_heads": 9,
    "num_hidden_layers": 30,
    "num_key_value_heads": 3,
    "tie_word_embeddings": True,
    "torch_dtype": "bfloat16",
    "vocab_size": 49152,
}
LARGE = {"hidden_size": 4096, "num_attention_heads": 32, "num_hidden_layers": 32}
MIXTRAL = LARGE | {"model_type": "mixtral", "intermediate_size": 14336, "vocab_size": 32000}
MIXTRAL |= {"num_key_value_heads": 8, "num_local_experts": 8, "num_experts_per_tok": 2}
DEEPSEEK = {"model_type": "deepseek_v3", "hidden_size": 7168, "num_attention_heads": 128}
DEEPSEEK |= {"num_hidden_layers": 61, "intermediate_size": 18432, "vocab_size": 129280}
DEEPSEEK |= {"n_routed_experts": 256, "n_shared_experts": 1, "num_experts_per_tok": 8}
DEEPSEEK |= {"moe_intermediate_size": 2048, "first_k_dense_replace": 3, "kv_lora_rank": 512}
DEEPSEEK |= {"q_lora_rank": 1536, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64}
DEEPSEEK |= {"v_head_dim": 128}
GPT2 = {"model_type": "gpt2", "n_embd": 768, "n_head": 12, "n_layer": 12, "n_positions": 1024}
GPT2 |= {"vocab_size": 50257}
SETTINGS = {"block_count": 2, "embedding_length": 64, "attention.head_count": 4}
SETTINGS |= {"attention.head_count_kv": 2, "expert_count": 4, "expert_used_count": 1}
# Name, dimensions, type and bytes: F16, Q8_0 and Q4_0.
TENSORS = [
    ("token_embd.weight", (64, 100), 1, 12_800),
    ("output.weight", (64, 100), 8, 6800),
    ("blk.0.ffn_up_exps.weight", (64, 32, 4), 2, 4608),
]


def spec(**keys):
    return LlmModel(kind="llm", **keys)


def config(tmp_path, document):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(document))
    return spec(file=path)


def gguf(tensors=TENSORS, **extra):
    def text(words):
        return struct.pack("<Q", len(words)) + words.encode()

    numbers = {f"llama.{key}": value for key, value in SETTINGS.items()} | extra
    data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(numbers) + 2)
    data += text("general.architecture") + struct.pack("<I", 8) + text("llama")
    data += text("tokenizer.ggml.tokens") + struct.pack("<IIQ", 9, 8, 2) + text("a") + text("b")
    data += b"".join(text(key) + struct.pack("<II", 4, value) for key, value in numbers.items())
    offset = 0
    for name, dimensions, kind, size in tensors:
        data += text(name) + struct.pack(f"<I{len(dimensions)}Q", len(dimensions), *dimensions)
        data += struct.pack("<IQ", kind, offset)
        offset += size + -size % 32
    return data + bytes(-len(data) % 32 + offset)


def test_a_name_gives_the_shape_and_says_what_bits_it_takes():
    shape = shape_of(spec(name="Llama 3 8B"))
    assert (shape.parameters, shape.kv_bytes) == (8_030_261_248, 131_072)
    assert shape.size_bytes == approx(4.92e9, rel=1e-3)
    assert "4.9 bits" in notes_on(spec(name="llama-3-8b"))[0]
    assert notes_on(spec(name="llama-3-8b", bits=16)) == []
    with pytest.raises(InputError, match=r"did you mean 'llama-3\.2-1b'"):
        shape_of(spec(name="llama3.2-1b"))


def test_counts_lay_over_a_name():
    shape = shape_of(spec(name="qwen3-30b-a3b", parameters=10**10, bits=8, kv_per_token="1 kB"))
    counts = shape.parameters, shape.size_bytes, shape.kv_bytes, shape.active_parameters
    assert counts == approx((1e10, 1e10, 1000, 1.1e9), rel=0.01)
    with pytest.raises(InputError, match=r"model\.size: .*0\.0049 bits"):
        shape_of(spec(name="llama-3-8b", size="4.9 MB"))


@pytest.mark.parametrize(
    ("document", "parameters", "active", "kv_bytes"),
    [
        (SMOL, 134_515_008, None, 23_040),
        ({"model_type": "llava", "text_config": SMOL}, 134_515_008, None, 23_040),
        (GPT2, 124_439_808, None, 36_864),
        (MIXTRAL, 46.7e9, 12.9e9, 131_072),
        (DEEPSEEK, 671e9, 37e9, 70_272),
    ],
)
def test_a_config_is_counted(tmp_path, document, parameters, active, kv_bytes):
    shape = shape_of(config(tmp_path, document))
    assert (shape.parameters, shape.size_bytes) == approx((parameters, 2 * parameters), rel=1e-3)
    assert shape.active_parameters == approx(active or parameters, rel=0.02)
    assert shape.kv_bytes == kv_bytes


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (SMOL | {"model_type": "mamba"}, "cannot be counted.*`parameters`"),
        (SMOL | {"vocab_size": None}, "vocab_size is missing"),
        (SMOL | {"num_hidden_layers": -1}, "num_hidden_layers is -1"),
        ([1], "not a model's config"),
    ],
)
def test_a_config_that_cannot_be_counted(tmp_path, document, message):
    with pytest.raises(InputError, match=f"model.file: .*config.json: .*{message}"):
        shape_of(config(tmp_path, document))


def test_a_gguf_file_whole_or_in_parts(tmp_path):
    whole = tmp_path / "m.gguf"
    whole.write_bytes(gguf())
    shape = shape_of(spec(file=whole))
    assert (shape.tables, shape.output) == ((6400, 12_800), (6400, 6800))
    assert (shape.experts, shape.expert_share, shape.kv_bytes) == ((8192, 4608), 0.25, 256)
    first, second = (tmp_path / f"m-0000{part}-of-00002.gguf" for part in (1, 2))
    first.write_bytes(gguf(TENSORS[:1], **{"split.count": 2}))
    with pytest.raises(InputError, match=r"00002-of-00002\.gguf: cannot be read"):
        shape_of(spec(file=first))
    second.write_bytes(gguf(TENSORS[1:]))
    assert shape_of(spec(file=first)) == shape_of(spec(file=second)) == shape


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gguf()[:-100], "cut short"),
        (gguf()[:200], "ends inside its header"),
        (b"GGUF" + struct.pack("<IQQ", 3, 2**60, 1), "claims .* tensors"),
        (b"PK\3\4", "neither a GGUF file"),
        (gguf([]), "not a whole model"),
    ],
    ids=range(5),
)
def test_a_damaged_gguf_file(tmp_path, data, message):
    (tmp_path / "m.gguf").write_bytes(data)
    with pytest.raises(InputError, match=message):
        shape_of(spec(file=tmp_path / "m.gguf"))


def test_a_changed_byte_gives_a_shape_or_a_clear_error(tmp_path):
    random = Random(1)
    refused = 0
    for place in range(0, 560, 2):
        data = bytearray(gguf())
        data[place] = random.randrange(256)
        (tmp_path / f"{place}.gguf").write_bytes(data)
        try:
            assert shape_of(spec(file=tmp_path / f"{place}.gguf")).parameters == 20_992
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("over", ["model.parameters", "model.size"])
@pytest.mark.parametrize("weights", [{}, {"model.bits": None, "model.size": "1 GB"}])
def test_a_search_keeps_the_bits_along_parameters_and_the_parameters_along_size(over, weights):
    scenario = profiler.load_scenario(BASE, weights | {"link.rtt": "2 s"})
    (flip,) = profiler.find_crossovers(scenario, over, metrics=["latency"])
    # The phone is behind by 4.04 s for each GB, and by 0.27 s for each billion parameters.
    at = 2 / 4.31 if over == "model.parameters" else 1.73 / 4.04
    assert (flip["at"], flip["below"]) == (approx(at * 1e9, rel=0.01), "device")


def test_requests_may_have_the_columns_of_azures_traces(tmp_path):
    file = tmp_path / "requests.csv"
    file.write_text("TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46,100,11\n")
    scenario = profiler.load_scenario(BASE, {"model.requests": str(file)})
    assert profiler.predict(scenario).rows[0]["latency_s"]["mean"] == approx(0.15 + 10 * 0.051)
