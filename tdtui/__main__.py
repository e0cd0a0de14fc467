import gc
import os


def main() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads would spin at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(300_000)  # importing makes many objects and no garbage
    from tdtui import cli

    cli.main()


if __name__ == "__main__":
    main()
