"""The folder `reproduce`, with which a reviewer reruns an export and checks it."""
