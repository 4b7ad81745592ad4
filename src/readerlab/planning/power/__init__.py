"""Power by formula or simulation, the plan that has enough, and its report."""
