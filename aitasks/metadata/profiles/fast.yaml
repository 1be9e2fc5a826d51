name: fast
description: Agents work in the checkout
create_worktree: false
parallel_admission: "off"  # confirm, warn or "off"
parallel_assessment: "off"  # "off", show or ask
