"""Run jobs in worker processes under limits, on this machine or on a Dask cluster."""
