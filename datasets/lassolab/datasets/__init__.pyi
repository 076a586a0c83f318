import lassolab.formats as _formats

from .axes import AxesPreview as AxesPreview
from .axes import preview_axes as preview_axes
from .axes import with_axes as with_axes
from .builtin import NAMES as NAMES
from .builtin import load as load
from .builtin import practice_set as practice_set
from .enlarge import add_outliers as add_outliers
from .enlarge import enlarge as enlarge
from .generating import generate as generate
from .public import PUBLIC_STUDIES as PUBLIC_STUDIES
from .public import PublicStudy as PublicStudy
from .public import fetch as fetch
from .synthetic import make_subspace_data as make_subspace_data

read_clustbench = _formats.read_clustbench
write_clustbench = _formats.write_clustbench
read_labels = _formats.read_labels
read_set_labels = _formats.read_set_labels
write_labels = _formats.write_labels
numeric_columns = _formats.numeric_columns
read_points = _formats.read_points
write_points = _formats.write_points
write_table = _formats.write_table
read_table = _formats.read_table
read_true = _formats.read_true
write_true = _formats.write_true
ReadOptions = _formats.ReadOptions
UnclearFileError = _formats.UnclearFileError
read_sets = _formats.read_sets
write_labelled_table = _formats.write_labelled_table
read_wide = _formats.read_wide
