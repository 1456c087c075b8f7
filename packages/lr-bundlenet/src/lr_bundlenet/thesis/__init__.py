"""The methods of Demelas (2025), chapter 5, as they are written there."""
