"""What a scenario may say of a scikit-learn model."""

from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator, model_validator
from typing_extensions import override

from devices.specs.base import BadKey, Spec

EstimatorName = Literal[
    "LogisticRegression",
    "RidgeClassifier",
    "SGDClassifier",
    "Perceptron",
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "SVC",
    "NuSVC",
    "MLPClassifier",
    "KNeighborsClassifier",
    "DecisionTreeClassifier",
    "RandomForestClassifier",
    "ExtraTreesClassifier",
    "GradientBoostingClassifier",
    "HistGradientBoostingClassifier",
    "AdaBoostClassifier",
    "BaggingClassifier",
    "VotingClassifier",
]
PICKLES = (".joblib", ".pkl", ".pickle")
NOT_UNPICKLED = (
    "Splitwatt never unpickles a file, as that can run any code; convert the model to ONNX with "
    "skl2onnx, and use `kind: onnx` with that file"
)
_WRAPPERS = ("AdaBoostClassifier", "BaggingClassifier")
_WORDS = {"true": True, "false": False, "none": None}


class Estimator(Spec):
    """A member of an ensemble is a scikit-learn classifier. You can write just its name."""

    estimator: EstimatorName = "LogisticRegression"
    """This scikit-learn classifier is trained."""
    params: dict[str, JsonValue] = Field(default_factory=dict)
    """These are the classifier's parameters, as scikit-learn names them. You can sweep one, as in
    `model.params.C`. `n_jobs` and `verbose` are ignored.
    """
    members: tuple["Estimator", ...] = ()
    """This lists the voters of a `VotingClassifier`, or the one classifier that bagging or AdaBoost
    repeats.
    """

    @model_validator(mode="before")
    @classmethod
    def _from_name_and_no_file(cls, value: Any) -> Any:
        if isinstance(value, dict) and "file" in value:
            raise BadKey("file", f"{NOT_UNPICKLED}")
        return {"estimator": value} if isinstance(value, str) else value

    @field_validator("params", mode="before")
    @classmethod
    def _as_python(cls, params: Any) -> Any:
        if not isinstance(params, dict):
            return params
        return {str(key): python_value(value) for key, value in params.items()}

    @override
    def check(self) -> None:
        if self.params.keys() & {"estimator", "estimators"}:
            raise BadKey("params", "list the estimators of an ensemble under `members`")
        if self.estimator == "VotingClassifier":
            if len(self.members) < 2:
                raise BadKey("members", "list two or more, as in [SVC, RandomForestClassifier]")
        elif len(self.members) > (self.estimator in _WRAPPERS):
            takes = "one" if self.estimator in _WRAPPERS else "none"
            raise BadKey("members", f"{self.estimator} takes {takes}")


class SklearnModel(Estimator):
    """A scikit-learn classifier is trained on the dataset, and runs whole on one side or the other."""

    kind: Literal["sklearn"]
    """This selects a scikit-learn classifier."""
    distil: bool = False
    """With `true`, the model learns the answers of `server_model` in place of the labels. It is
    then also trained on made-up points near that model's decision boundary.
    """


def python_value(value: Any) -> Any:
    """A scenario's true, false and None are words until something gives them a type."""
    return _WORDS.get(value.lower(), str(value)) if isinstance(value, str) else value
