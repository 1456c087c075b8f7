"""Tables 4.1 to 4.6 and 5.2 to 5.8 of Demelas (2025), made again within a budget."""
