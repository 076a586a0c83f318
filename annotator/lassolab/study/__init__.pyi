from .clustering_files import cluster_file as cluster_file
from .comparing_files import compare_files as compare_files
from .file import StudyFile as StudyFile
from .indexing_files import index_file as index_file
from .labeling import OwnLabeling as OwnLabeling
from .protocol import Protocol as Protocol
from .protocol import read_protocol as read_protocol
from .study import Study as Study
