"""A language model's shape from its name, a config.json or a GGUF file, and searches along it."""

import json
import pickle
import struct
from random import Random

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.models.llm.shapes import notes_on, shape_of
from profiler.scenario.kinds.llm import LlmModel
from protocol.language.shape import Chunk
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
AWQ = {"quant_method": "awq", "bits": 4, "group_size": 128}
INT4 = {"targets": ["Linear"], "weights": {"num_bits": 4, "group_size": 128}}
INT8 = {"targets": ["re:.*self_attn.*"], "weights": {"num_bits": 8}}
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
        (SMOL | {"layer_types": ["conv"]}, "layer_types .* a list of 30"),
        (SMOL | {"layer_types": ["new"] * 30}, r"layer_types\[0\] is 'new'"),
        (SMOL | {"quantization_config": AWQ | {"bits": "four"}}, "bits is 'four'"),
        (SMOL | {"quantization_config": AWQ | {"ignore": ["re:(.*)*x"]}}, "few repeats"),
        ([1], "not a model's config"),
    ],
)
def test_a_config_that_cannot_be_counted(tmp_path, document, message):
    with pytest.raises(InputError, match=f"model.file: .*config.json: .*{message}"):
        shape_of(config(tmp_path, document))


@pytest.mark.parametrize(
    ("stated", "embedding", "attention", "feed_forward"),
    [
        (AWQ, 16, 4 + 20 / 128, 4 + 20 / 128),
        (AWQ | {"modules_to_not_convert": ["self_attn"]}, 16, 16, 4 + 20 / 128),
        (AWQ | {"modules_to_not_convert": ["model.layers.*.mlp"]}, 16, 4 + 20 / 128, 16),
        (AWQ | {"modules_to_not_convert": ["visual.layers.0.mlp"]}, 16, 4.156, 4.156),
        (
            AWQ | {"quant_method": "gptq", "group_size": -1, "dynamic": {"-:.*attn.*": {}}},
            16,
            16,
            4,
        ),
        ({"config_groups": {"a": INT4}, "ignore": ["lm_head"]}, 16, 4.125, 4.125),
        ({"config_groups": {"a": INT4, "b": INT8}}, 16, 8, 4.125),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, 16, 4.5, 4.5),
        ({"quant_method": "bitsandbytes", "load_in_8bit": True}, 16, 8, 8),
        ({"quant_method": "fp8"}, 16, 8, 8),
        ({"bits": 4, "group_size": 64}, 4.5, 4.5, 4.5),
        ({"bits": 4, "group_size": 64, "model.embed_tokens": False}, 16, 4.5, 4.5),
    ],
)
def test_each_weight_of_a_quantised_config_has_its_own_bits(
    tmp_path, stated, embedding, attention, feed_forward
):
    shape = shape_of(config(tmp_path, SMOL | {"quantization_config": stated}))
    bits = 49_152 * 576 * embedding
    bits += 30 * 2 * 576 * (576 + 192) * attention
    bits += 30 * 3 * 576 * 1536 * feed_forward
    assert shape.size_bytes == approx(bits / 8, rel=2e-3)


def test_an_unknown_quantisation_is_said_to_be_unknown(tmp_path):
    model = config(tmp_path, SMOL | {"quantization_config": {"quant_method": "new"}})
    assert "in a way that is not known" in notes_on(model)[0]


def test_the_output_layer_runs_once_for_a_prompt():
    shape = shape_of(spec(name="llama-3.2-1b", bits=8))
    output = 128_256 * 2048
    whole, early = (shape.one_pass(0, 0, [Chunk(100, is_last=last)]) for last in (True, False))
    body_macs = 100 * (shape.parameters - output)
    assert whole.pass_macs - whole.pass_attention_macs == body_macs + output
    assert early.pass_macs - early.pass_attention_macs == body_macs
    assert whole.pass_bytes - early.pass_bytes == output


def test_a_token_reads_neither_a_table_nor_unused_experts():
    gemma = shape_of(spec(name="gemma-4-e2b", bits=8))
    assert gemma.one_pass(1, 0).pass_bytes == gemma.size_bytes - 262_144 * 35 * 256
    # Its maker's count of effective parameters leaves the table out.
    effective = shape_of(spec(name="gemma-4-e2b", bits=8, active_parameters=2_300_000_000))
    assert effective.one_pass(1, 0).pass_bytes == approx(gemma.one_pass(1, 0).pass_bytes)
    assert shape_of(spec(name="gpt-oss-20b")).one_pass(1, 0).pass_bytes == approx(2.56e9, rel=0.01)


@pytest.mark.parametrize("name", ["gemma-3-1b", "gemma-4-e2b", "qwen3.5-2b", "gpt-oss-20b"])
def test_work_does_not_depend_on_how_it_is_divided(name):
    shape = shape_of(spec(name=name))
    assert {shape} == {pickle.loads(pickle.dumps(shape))}
    random = Random(1)
    for _ in range(5):
        first, second = random.randint(1, 700), random.randint(1, 700)
        chunks = [Chunk(first, is_last=False), Chunk(second, after=first)]
        whole = shape.one_pass(0, 0, [Chunk(first + second)])
        assert shape.one_pass(0, 0, chunks).pass_macs == approx(whole.pass_macs)
        passes = [shape.one_pass(1, first + token + 1) for token in range(second)]
        totals = [sum(counts) for counts in zip(*passes, strict=True)]
        assert list(shape.decoding(first, second)) == approx(totals, rel=1e-5)


def test_a_window_bounds_what_a_token_reads_and_a_shared_cache_is_read_by_every_layer():
    shape = shape_of(spec(name="gemma-4-e2b"))
    read_bytes = shape.one_pass(1, 4096).pass_bytes - shape.one_pass(1, 0).pass_bytes
    assert read_bytes == approx(28 * 512 * 1024 + 7 * 4096 * 2048)
    assert shape.cache_bytes(4096) == 12 * 1024 * 1024 + 3 * 4096 * 2048
    assert shape_of(spec(name="gemma-4-e2b", kv_per_token="1 kB")).cache_bytes(4096) == 4_096_000


@pytest.mark.parametrize(
    ("name", "copies"), [("llama-3-8b", 1), ("qwen3-30b-a3b", 2), ("deepseek-v3", 8)]
)
def test_eight_gpus_copy_a_cache_that_has_fewer_heads(name, copies):
    assert shape_of(spec(name=name)).cache_copies(8) == copies


def test_the_newest_types_of_tensor(tmp_path):
    tensors = [("token_embd.weight", (64, 100), 42, 1800), ("output.weight", (64, 100), 43, 6400)]
    (tmp_path / "m.gguf").write_bytes(gguf(tensors))
    assert shape_of(spec(file=tmp_path / "m.gguf")).size_bytes == 8200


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
