from .bundle_network import BundleNetwork
from .eta_network import EtaNetwork
from .method import LearnedBundle, load_policy
from .thesis.baselines import ThesisBaseline
from .thesis.bundle_network import ThesisBundleNetwork
from .thesis.eta_network import ThesisEtaNetwork
from .training import PolicyModule

__all__ = [
    "BundleNetwork",
    "EtaNetwork",
    "LearnedBundle",
    "PolicyModule",
    "ThesisBaseline",
    "ThesisBundleNetwork",
    "ThesisEtaNetwork",
    "load_policy",
]
