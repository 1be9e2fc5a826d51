"""A landing tests a task's work merged with its base, and then merges it or opens a pull request.

`land` has the steps. `proposal` reads the facts and refuses what cannot land, `holds` names what needs a person, and
`question` shows it all. `merge` tests a change and moves the base. `publish` pushes it instead, and `pull_request`
sees that request through. `hand_over` gives a task back to its agent.
"""
