"""The command line. Only the board and the demo import Textual."""
