"""Where the ``graftwood`` program starts: what concerns the whole process, and no command."""

import gc
import sys

# The libraries leave some 300,000 objects that live to the end. By default the collector walks
# them again and again as they load and at exit, which takes a quarter of a short run.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# What shells report for a command that Ctrl-C ended.
INTERRUPTED = 130


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from graftwood.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
