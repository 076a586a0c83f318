from .file import StudyFile as StudyFile
from .protocol import Protocol as Protocol
from .protocol import read_protocol as read_protocol
from .study import Study as Study
