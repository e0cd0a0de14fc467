from tdsim.files import write_file

__all__ = ["write_file"]
