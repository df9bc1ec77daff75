"""The studies' parameters: one definition for notebooks, the command line and batches."""

import ast
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field, model_validator

from cohortlens.errors import InputError, suggestion
from cohortlens.io.tables.files import locate

NOTHING = ("", "None", "none", "null", "~")
PAPERMILL_CELL_START = "# Parameters\n"


def _path_text(value: Any) -> Any:
    # Not through Path, which would fold the two slashes by which an address is recognised.
    is_path = isinstance(value, str | os.PathLike)
    return os.path.expanduser(value) if is_path else value  # noqa: PTH111


def _as_list(value: Any) -> Any:
    """Take one value, a list, or the text `a, b` (unless a file has that very name)."""
    if isinstance(value, str) and not Path(value.partition("#")[0]).expanduser().exists():
        return [part.strip(" '\"") for part in value.strip("[]").split(",") if part.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def _lower_case(value: Any) -> Any:
    return value.lower().replace("-", "_") if isinstance(value, str) else value


File = Annotated[str, BeforeValidator(_path_text)]
Files = Annotated[list[File], BeforeValidator(_as_list), Field(min_length=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
AnyCase = BeforeValidator(_lower_case)
Metric = Literal[
    "jaccard", "sokal_michener", "hamming", "russell_rao", "pearson",
    "goodman_kruskal", "manhattan", "canberra", "binary", "euclidean",
]  # fmt: skip


class Parameters(pydantic.BaseModel, frozen=True):
    """What both studies take. docs/parameters.md explains each."""

    study: ClassVar[str]
    notebook: ClassVar[str]
    file_parameters: ClassVar[tuple[str, ...]]  # the cohort's own file first

    dataset: Annotated[Literal["example", "public"], AnyCase] = "example"
    group: str | None = None
    labels: str | None = None
    k: Annotated[int, Field(ge=1)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    cutoff: Positive | None = None
    checks: bool = True
    n_jobs: Annotated[int, Field(ge=1)] | Annotated[int, Field(ge=-1, le=-1)] | None = None
    output_dir: File = "results"

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """Check and convert values given as Python objects or as text."""
        for name in values:
            if name not in cls.model_fields:
                raise InputError(
                    f"The {cls.study} study has no parameter '{name}'. "
                    + suggestion(str(name), cls.model_fields)
                )
        optional = [name for name, field in cls.model_fields.items() if field.default is None]
        given = {
            name: value
            for name, value in values.items()
            if not (name in optional and isinstance(value, str) and value in NOTHING)
        }
        try:
            return cls(**given)
        except pydantic.ValidationError as error:
            raise InputError(_explain(error.errors()[0])) from None

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Collect a notebook's variables, and refuse a name that papermill only warns about."""
        names = [*cls.model_fields, *_injected_names(namespace.get("In", []))]
        return cls.read({name: namespace[name] for name in names if name in namespace})

    @property
    def simulated(self) -> bool:
        """Whether the study runs on its built-in example."""
        return self.dataset == "example" and getattr(self, self.file_parameters[0]) is None

    def paths(self) -> list[tuple[str, str]]:
        """Each file or folder that the parameters name, after the parameter's name."""
        given = [(name, getattr(self, name)) for name in self.file_parameters]
        return [
            (name, path)
            for name, value in given
            for path in (value if isinstance(value, list) else [value])
            if path is not None
        ]

    def require_files(self) -> None:
        for name, path in self.paths():
            try:
                locate(path)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None

    def settings(self) -> dict[str, Any]:
        """The values that decide the results, without those that say where and how to run."""
        return self.model_dump(exclude={"output_dir", "n_jobs", "scheduler", "checkpoint"})

    @model_validator(mode="after")
    def _labels_replace_k(self) -> Self:
        if self.labels and self.k:
            raise InputError("Give 'labels' or 'k', not both: your labels fix the clusters.")
        return self


class SarcomaParameters(Parameters, frozen=True):
    study = "sarcoma"
    notebook = "sarcoma_emd.ipynb"
    file_parameters = ("expression", "network", "network_info", "samples", "gene_map")

    output_dir: File = "results/sarcoma"
    expression: Files | None = None
    network: File | None = None
    samples: File | None = None
    gene_map: Files | None = None
    normalize: Annotated[Literal["auto", "vst", "log2", "none"], AnyCase] = "auto"
    thresholds: (
        Annotated[list[Positive], BeforeValidator(_as_list), Field(min_length=1, max_length=12)]
        | None
    ) = None
    genes_in: Annotated[Literal["rows", "columns"], AnyCase] | None = None
    gene_column: str | None = None
    decimal: Literal[".", ","] | None = None
    sample_column: str | None = None
    network_info: File | None = None
    min_score: Annotated[float, Field(allow_inf_nan=False)] | None = None
    length_column: str | None = None
    weight_column: str | None = None
    scheduler: str | None = None
    checkpoint: bool = True

    @model_validator(mode="after")
    def _files_belong_together(self) -> Self:
        if self.simulated and self.paths():
            raise InputError(
                f"'{self.paths()[0][0]}' is given but 'expression' is not. Add "
                "-p expression FILE, or -p dataset public to download the public cohort."
            )
        if self.expression and not self.network:
            raise InputError(
                "'expression' is given but 'network' is not. Add -p network FILE; "
                "`cohortlens fetch string` downloads one."
            )
        return self


class KaryotypeParameters(Parameters, frozen=True):
    study = "karyotype"
    notebook = "karyotype_clusters.ipynb"
    file_parameters = ("karyotypes",)

    output_dir: File = "results/karyotype"
    karyotypes: File | None = None
    unit: Annotated[Literal["case", "clone"], AnyCase] = "case"
    metric: Annotated[Metric, AnyCase] = "jaccard"
    karyotype_column: str | None = None
    id_column: str | None = None
    supplements: bool = False


STUDIES: dict[str, type[Parameters]] = {
    "sarcoma": SarcomaParameters,
    "karyotype": KaryotypeParameters,
}


def parameters_for(study: str, values: Mapping[str, Any]) -> Parameters:
    if study not in STUDIES:
        raise InputError(f"There is no study '{study}'. {suggestion(study, STUDIES)}")
    return STUDIES[study].read(values)


def _injected_names(executed_cells: list[str]) -> list[str]:
    """The variables that the cell before this one assigns, if papermill put that cell there."""
    return [
        node.id
        for cell in executed_cells[-2:]
        if cell.startswith(PAPERMILL_CELL_START)
        for node in ast.walk(ast.parse(cell))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]


def _explain(error: Mapping[str, Any]) -> str:
    if not error["loc"]:
        return str(error["ctx"]["error"])
    name, value = error["loc"][0], error["input"]
    cause = error["msg"].replace("Input should", "it should")
    if error["type"] == "string_type" and isinstance(value, int | float):
        cause = "it should be text. papermill's -p turns 007 into the number 7: use -r, or quotes"
    return f"The parameter '{name}' is {value!r}, but {cause[0].lower()}{cause[1:]}."
