"""Logs in the forms that the tools print, with figures made up for the tests."""

OPERATORS = (
    ("CONV_2D", 10.0, "[net/stem/Relu6]:0"),
    ("DEPTHWISE_CONV_2D", 4.0, "[net/middle/Relu6]:1"),
    ("ADD", 1.0, "[net/add_3]:2"),
    ("AVERAGE_POOL_2D", 5.0, "[net/AvgPool]:3"),
    ("FULLY_CONNECTED", 20.0, "[net/logits/BiasAdd]:4"),
)
ORT = """Setting intra_op_num_threads to 2
Session creation time cost: 0.11 s
First inference time cost: 70 ms
Total inference time cost: 0.8 s
Total inference requests: 20
Average inference time cost total: 40.000000 ms
Total inference run time: 0.81 s
Runs:20
Min Latency: 0.031 s
Max Latency: 0.066 s
P50 Latency: 0.037 s
P90 Latency: 0.052 s
P95 Latency: 0.066 s
P99 Latency: 0.066 s
P999 Latency: 0.066 s
"""
OLDER_ORT = "Total time cost:0.8\nTotal iterations:20\nAverage time cost:40 ms\n"
RESULTS = """========== BENCHMARK RESULTS ==========
Model initialization: 300.00 ms
Warmup (first):       90.00 ms
Warmup (avg):         52.00 ms (5 runs)
Inference (avg):      40.00 ms (50 runs)
Inference (min):      33.00 ms
Inference (max):      70.00 ms
Inference (std):      8.00
"""
NCNN_HEADER = "loop_count = 4\nnum_threads = 2\npowersave = 0\ngpu_device = -1\ncooling_down = 1\n"
NCNN = f"""{NCNN_HEADER}\
               small  min =    6.00  max =    9.00  avg =    7.00
          small_int8  min =    3.00  max =    5.00  avg =    4.00
"""


def tflite(model="net.tflite", delegate="", threads=1):
    return f"""STARTING!
Num threads: [{threads}]
Graph: [/data/local/tmp/{model}]
Loaded model /data/local/tmp/{model}
{delegate}
Running benchmark for at least 1 iterations and at least 0.5 seconds.
count=7 first=1.2e+06 curr=70000 min=70000 max=1.2e+06 avg=231429 std=395000

Running benchmark for at least 50 iterations and at least 1 seconds.
count=50 first=41000 curr=36000 min=33000 max=70000 avg=40000 std=8000 p5=33500 median=37000 p95=58000

Inference timings in us: Init: 900, First inference: 1200000, Warmup (avg): 231429, Inference (avg): 40000
"""


def litert(delegate=""):
    return tflite(delegate=delegate).partition("Inference timings")[0] + RESULTS


def litert_benchmark(accelerators="CPU", runtime=""):
    said = "2026-03-14 09:26:53 INFO benchmark_litert_model:"
    return f"""{said} Model:           /models/net.tflite
{said} Model size:      2.00 MB
{said} Accelerators:    {accelerators}
{said} Num threads:     2
{runtime}
{RESULTS}"""


def profile(operators=OPERATORS):
    heading = "\t[node type]\t[first]\t [avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]"
    rows = [f"\t{kind}\t 99.0\t {ms}\t1.0%\t2.0%\t0.000\t1\t{name}" for kind, ms, name in operators]
    lines = [
        "Profiling Info for Benchmark Initialization:",
        "========== Run Order ==========",
        heading,
        "\tAllocateTensors\t0.1\t0.1\t100.0%\t100.0%\t0.000\t1\tAllocateTensors/0",
        "1 nodes observed",
        "Operator-wise Profiling Info for Regular Benchmark Runs:",
        "========== Run Order ==========",
        heading,
        *rows,
        "========== Top by Computation Time ==========",
        heading,
        *rows,
        "Timings (microseconds): count=50 first=1 curr=1 min=1 max=1 avg=1 std=0",
        "Memory (bytes): count=0",
        f"{len(rows)} nodes observed",
    ]
    return "\n".join(lines) + "\n"


def through_logcat(text):
    lines = (f"03-14 09:26:53.589  4021  4021 I tflite  : {line}" for line in text.splitlines())
    other = "\n03-14 09:26:53.590   812   830 W Sensors : queue count=3\n"
    return other.join(lines) + other
