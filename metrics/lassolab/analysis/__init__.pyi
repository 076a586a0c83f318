from .indices import index_sweep as index_sweep
