# Python loads this while a check runs in a copy of the project. A package that is installed as editable would
# be imported from the project itself, and the copy would then fail for the very change that it leaves out.
import os
import sys

project = os.environ["AGENT_KERNEL_COPY_OF"]
copy = os.environ["AGENT_KERNEL_COPY"]
here = os.path.dirname(os.path.abspath(__file__))


def in_project(path):
    return (os.path.realpath(path) + os.sep).startswith(project + os.sep)


def moved(path):
    return copy + os.path.realpath(path)[len(project):] if in_project(path) else path


def note_escape(event, arguments):
    if event == "open" and isinstance(arguments[0], str) and in_project(arguments[0]):
        os.makedirs(os.path.join(here, "escaped"), exist_ok=True)


sys.path[:] = [moved(path) for path in sys.path if os.path.abspath(path) != here]

# setuptools keeps some editable packages in a table of its own.
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(module, "MAPPING"):
        module.MAPPING = {package: moved(path) for package, path in module.MAPPING.items()}

sys.addaudithook(note_escape)

# The installation may have a file of this name too, which this one hides.
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
