"""Network design with its flow rows dualised: a fixed-charge continuous knapsack for each arc."""
