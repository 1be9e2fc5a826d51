name: default
description: Each task works in its own worktree
create_worktree: true
parallel_admission: "off"  # confirm, warn or "off"
parallel_assessment: "off"  # "off", show or ask
