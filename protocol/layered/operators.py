"""The operators that have a cost rule, by the kind of work that they do.

They go by ONNX's names. The few that ONNX lacks have names of their own in `products`.
"""

from collections.abc import Sequence

from protocol.layered.products import PRODUCTS

RESHAPING = frozenset(
    ["Dropout", "ExpandDims", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"]
)
"""These only rename memory."""
EMBEDDING = "EmbedLayerNormalization"
LOOKUPS = frozenset({EMBEDDING, "Gather", "GatherElements", "GatherND"})
"""These read only as much of a table as they write."""
MATRIX_PRODUCTS = ("Einsum", "Gemm", "MatMul")
RECURRENT = ("GRU", "LSTM", "RNN")
SIZE_OPERANDS = {
    "AffineGrid": (1,),
    "BlackmanWindow": (0,),
    "CenterCropPad": (1,),
    "Col2Im": (1, 2),
    "Compress": (1,),
    "ConstantOfShape": (0,),
    "CropAndResize": (3,),
    "DFT": (1, 2),
    "Expand": (1,),
    "HammingWindow": (0,),
    "HannWindow": (0,),
    "MaxUnpool": (2,),
    "NonMaxSuppression": (0, 1, 2, 3, 4),
    "NonZero": (0,),
    "OneHot": (1,),
    "Pad": (1,),
    "Range": (0, 1, 2),
    "Reshape": (1,),
    "Resize": (2, 3),
    "STFT": (1, 3),
    "Slice": (1, 2, 3, 4),
    "Split": (1,),
    "SplitToSequence": (1,),
    "Tile": (1,),
    "TopK": (1,),
    "Unique": (0,),
    "Upsample": (1,),
}
"""The places of the inputs whose values set the size of what an operator writes."""
LEARNERS = (
    "ArrayFeatureExtractor",
    "Binarizer",
    "FeatureVectorizer",
    "Imputer",
    "LabelEncoder",
    "LinearClassifier",
    "LinearRegressor",
    "Normalizer",
    "OneHotEncoder",
    "SVMClassifier",
    "SVMRegressor",
    "Scaler",
    "TreeEnsemble",
    "TreeEnsembleClassifier",
    "TreeEnsembleRegressor",
)
"""Those of `ai.onnx.ml`. They run in plain loops, on the CPU."""
DOMAINS = ("", "ai.onnx", "com.microsoft", "com.microsoft.nchwc")
"""In any other, an operator is not the one that its name suggests."""
WRITING = (
    "AveragePool",
    "Concat",
    "GlobalAveragePool",
    "GlobalLpPool",
    "GlobalMaxPool",
    "LpPool",
    "MaxPool",
    "ReduceMean",
    "Resize",
    "Upsample",
)
"""These have no multiply-adds, but always pay for the values that they write."""
INTEGER_FORMS = {
    "ConvInteger": "Conv",
    "DynamicQuantizeLSTM": "LSTM",
    "DynamicQuantizeMatMul": "MatMul",
    "GatherBlockQuantized": "Gather",
    "MatMulBnb4": "MatMul",
    "MatMulInteger": "MatMul",
    "MatMulIntegerToFloat": "MatMul",
    "MatMulNBits": "MatMul",
    "QAttention": "Attention",
    "QEmbedLayerNormalization": EMBEDDING,
    "QGemm": "Gemm",
    "QLinearAdd": "Add",
    "QLinearAveragePool": "AveragePool",
    "QLinearConcat": "Concat",
    "QLinearConv": "Conv",
    "QLinearGlobalAveragePool": "GlobalAveragePool",
    "QLinearLeakyRelu": "LeakyRelu",
    "QLinearMatMul": "MatMul",
    "QLinearMul": "Mul",
    "QLinearReduceMean": "ReduceMean",
    "QLinearSigmoid": "Sigmoid",
    "QLinearSoftmax": "Softmax",
    "QLinearWhere": "Where",
}
"""Each quantised operator, with the float one whose work it does."""
_FUSED_FORMS = {
    "BiasGelu": "Gelu",
    "FastGelu": "Gelu",
    "FusedConv": "Conv",
    "FusedGemm": "Gemm",
    "FusedMatMul": "MatMul",
    "GemmFastGelu": "MatMul",
    "GroupNorm": "GroupNormalization",
    "NhwcConv": "Conv",
    "NhwcMaxPool": "MaxPool",
    "QuickGelu": "Gelu",
    "SimplifiedLayerNormalization": "RMSNormalization",
    "SkipSimplifiedLayerNormalization": "RMSNormalization",
    "TransposeMatMul": "MatMul",
    "SkipLayerNormalization": "LayerNormalization",
}
_SCALES_BETWEEN = ("QGemm", "QLinearConv", "QLinearMatMul")
"""Their first operand's scale and zero point come before their second operand."""
_COUNTERPARTS = {
    "Abs": "ABS COMPLEX_ABS STABLEHLO_ABS",
    "Acos": "",
    "Acosh": "",
    "Add": "ADD ADD_N STABLEHLO_ADD",
    "AffineGrid": "Landmarks2TransformMatrix RoIToTransformMatrix TransformLandmarks",
    "And": "LOGICAL_AND STABLEHLO_AND",
    "ArgMax": "ARG_MAX",
    "ArgMin": "ARG_MIN",
    "Asin": "",
    "Asinh": "",
    "Atan": "ATAN2",
    "Atanh": "",
    "AveragePool": "AVERAGE_POOL_2D AveragePool3D",
    "BatchNormalization": "FusedBatchNormV3",
    "Bernoulli": "",
    "BiasAdd": "",
    "BiasSoftmax": "",
    "BiasSplitGelu": "",
    "BitShift": "RIGHT_SHIFT STABLEHLO_SHIFT_LEFT",
    "BitwiseAnd": "",
    "BitwiseNot": "",
    "BitwiseOr": "",
    "BitwiseXor": "BITWISE_XOR",
    "Cast": "CAST STABLEHLO_CONVERT DENSIFY",
    "CastLike": "",
    "Ceil": "CEIL",
    "Celu": "",
    "CenterCropPad": "",
    "Clip": "RELU6 RELU_0_TO_1 RELU_N1_TO_1 STABLEHLO_CLAMP FAKE_QUANT",
    "Col2Im": "",
    "Concat": "CONCATENATION PACK STABLEHLO_CONCATENATE",
    "ConcatFromSequence": "",
    "Conv": "CONV_2D CONV_3D DEPTHWISE_CONV_2D STABLEHLO_CONVOLUTION",
    "ConvTranspose": "CONV_3D_TRANSPOSE TRANSPOSE_CONV Convolution2DTransposeBias",
    "Cos": "COS STABLEHLO_COSINE",
    "Cosh": "",
    "CumProd": "",
    "CumSum": "CUMSUM",
    "DepthToSpace": "BATCH_TO_SPACE_ND DEPTH_TO_SPACE",
    "DequantizeLinear": "DEQUANTIZE",
    "DetectionPostProcess": "TFLite_Detection_PostProcess NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5",
    "Div": "DIV FLOOR_DIV STABLEHLO_DIVIDE",
    "DynamicQuantizeLinear": "",
    "Elu": "ELU",
    "Equal": "EQUAL NOT_EQUAL STABLEHLO_COMPARE",
    "Erf": "FlexErf",
    "Exp": "EXP STABLEHLO_EXPONENTIAL",
    "Expand": "BROADCAST_ARGS BROADCAST_TO FILL ZEROS_LIKE STABLEHLO_BROADCAST_IN_DIM",
    "EyeLike": "",
    "Floor": "FLOOR STABLEHLO_FLOOR",
    "Gather": "EMBEDDING_LOOKUP GATHER STABLEHLO_GATHER",
    "GatherND": "GATHER_ND",
    "Gelu": "GELU",
    "Greater": "GREATER GREATER_EQUAL BUCKETIZE",
    "GreaterOrEqual": "",
    "GridSample": "Resampler TransformTensor TransformTensorBilinear",
    "GroupNormalization": "",
    "HardSigmoid": "",
    "HardSwish": "HARD_SWISH",
    "Hardmax": "",
    "Identity": "ASSIGN_VARIABLE READ_VARIABLE STABLEHLO_COMPOSITE",
    "InstanceNormalization": "",
    "IsInf": "",
    "IsNaN": "",
    "LRN": "LOCAL_RESPONSE_NORMALIZATION",
    "LSTM": "BIDIRECTIONAL_SEQUENCE_LSTM LSTM UNIDIRECTIONAL_SEQUENCE_LSTM",
    "LayerNormalization": "",
    "LeakyRelu": "LEAKY_RELU",
    "Less": "LESS LESS_EQUAL",
    "LessOrEqual": "",
    "Log": "LOG STABLEHLO_LOG",
    "LogSoftmax": "LOG_SOFTMAX",
    "LpNormalization": "L2_NORMALIZATION",
    "LpPool": "L2_POOL_2D",
    "MatMul": "BATCH_MATMUL FULLY_CONNECTED STABLEHLO_DOT_GENERAL",
    "Max": "MAXIMUM STABLEHLO_MAXIMUM",
    "MaxPool": "MAX_POOL_2D REDUCE_WINDOW STABLEHLO_REDUCE_WINDOW "
    "MaxPool3D MaxPoolWithArgmax MaxPoolingWithArgmax2D",
    "MaxUnpool": "MaxUnpooling2D",
    "Mean": "",
    "MeanVarianceNormalization": "",
    "Mfcc": "Mfcc",
    "Min": "MINIMUM STABLEHLO_MINIMUM",
    "Mish": "",
    "Mod": "FLOOR_MOD STABLEHLO_REMAINDER",
    "Mul": "MUL SQUARE STABLEHLO_MULTIPLY",
    "Multinomial": "MULTINOMIAL",
    "Neg": "NEG STABLEHLO_NEGATE",
    "Not": "LOGICAL_NOT",
    "OneHot": "ONE_HOT",
    "Or": "LOGICAL_OR STABLEHLO_OR",
    "PRelu": "PRELU",
    "Pad": "DILATE MIRROR_PAD PAD PADV2 STABLEHLO_PAD",
    "Pow": "POW STABLEHLO_CBRT STABLEHLO_POWER",
    "QuantizeLinear": "QUANTIZE",
    "RFFT": "AudioSpectrogram RFFT2D",
    "RMSNormalization": "",
    "RNN": "BIDIRECTIONAL_SEQUENCE_RNN RNN SVDF UNIDIRECTIONAL_SEQUENCE_RNN",
    "RandomNormalLike": "",
    "RandomUniformLike": "RANDOM_STANDARD_NORMAL RANDOM_UNIFORM STABLEHLO_RNG_BIT_GENERATOR",
    "Range": "RANGE STABLEHLO_IOTA",
    "Reciprocal": "",
    "ReduceL1": "",
    "ReduceL2": "",
    "ReduceLogSum": "",
    "ReduceLogSumExp": "",
    "ReduceMax": "REDUCE_ANY REDUCE_MAX",
    "ReduceMean": "MEAN",
    "ReduceMin": "REDUCE_ALL REDUCE_MIN",
    "ReduceProd": "REDUCE_PROD",
    "ReduceSum": "SUM STABLEHLO_REDUCE",
    "ReduceSumSquare": "",
    "Relu": "RELU",
    "ReorderInput": "",
    "ReorderOutput": "",
    "Reshape": "BITCAST EXPAND_DIMS RESHAPE SQUEEZE STABLEHLO_RESHAPE",
    "Resize": "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
    "ReverseSequence": "REVERSE_SEQUENCE REVERSE_V2",
    "RotaryEmbedding": "",
    "Round": "ROUND",
    "Scatter": "",
    "ScatterElements": "",
    "ScatterND": "DYNAMIC_UPDATE_SLICE SCATTER_ND SEGMENT_SUM SPARSE_TO_DENSE "
    "STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_SCATTER UNSORTED_SEGMENT_MAX "
    "UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM",
    "Selu": "",
    "SequenceAt": "",
    "SequenceConstruct": "",
    "SequenceInsert": "",
    "Shrink": "",
    "Sigmoid": "LOGISTIC STABLEHLO_LOGISTIC",
    "Sign": "SIGN",
    "Sin": "SIN",
    "Sinh": "",
    "Slice": "IMAG REAL SLICE STRIDED_SLICE STABLEHLO_DYNAMIC_SLICE STABLEHLO_SLICE",
    "Softmax": "SOFTMAX",
    "Softplus": "",
    "Softsign": "",
    "SpaceToDepth": "SPACE_TO_BATCH_ND SPACE_TO_DEPTH",
    "Split": "SPLIT SPLIT_V UNPACK",
    "SplitToSequence": "",
    "Sqrt": "RSQRT SQRT STABLEHLO_RSQRT",
    "Sub": "SQUARED_DIFFERENCE SUB STABLEHLO_SUBTRACT",
    "Sum": "",
    "SwiGLU": "",
    "Swish": "",
    "Tan": "",
    "Tanh": "TANH STABLEHLO_TANH",
    "TensorScatter": "",
    "ThresholdedRelu": "",
    "Tile": "TILE",
    "TopK": "STABLEHLO_SORT TOPK_V2",
    "Transpose": "TRANSPOSE STABLEHLO_TRANSPOSE",
    "Trilu": "MATRIX_DIAG MATRIX_SET_DIAG",
    "Where": "SELECT SELECT_V2 STABLEHLO_SELECT",
    "Xor": "",
}
"""Each operator, with those of TFLite that do its work.

Any that is in none of the groups above, and has no product, is priced by the values that it writes.
"""
RULES = frozenset([*RESHAPING, *LOOKUPS, *WRITING, *PRODUCTS, *_COUNTERPARTS])
"""The float operators that have a cost rule."""
ONNX_NAMES = {name: onnx for onnx, names in _COUNTERPARTS.items() for name in names.split()}
"""TFLite's built-in operators are in capitals. The others are custom ones, such as MediaPipe's."""


def plain_name(operator: str) -> str:
    """The float operator whose work this one does."""
    return INTEGER_FORMS.get(operator) or _FUSED_FORMS.get(operator, operator)


def operands_of(operator: str, inputs: Sequence[str]) -> Sequence[str]:
    """Those of a node's inputs that count: a product's bias, scales and zero points do not."""
    name = plain_name(operator)
    if operator in _SCALES_BETWEEN:
        return [inputs[0], inputs[3]]
    if operator == "QLinearConcat":  # its output's scale and zero point come first
        return inputs[2:3]
    if name == EMBEDDING:
        return inputs[2:5]
    if name in RECURRENT:
        return inputs[:3]
    if name in PRODUCTS and name != "Einsum":
        return inputs[:2]
    return inputs[:1] if name in (*WRITING, *LOOKUPS) else inputs
