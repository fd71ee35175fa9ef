import os

from hypothesis import HealthCheck, settings

# Keras reads these when it is imported; without them it drops to float32 silently.
os.environ.setdefault("KERAS_BACKEND", "torch")
os.environ.setdefault("KERAS_X64_MODE", "explicit_x64")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
