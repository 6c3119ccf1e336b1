"""The jobs: from paths on disk, through workers, to results."""
