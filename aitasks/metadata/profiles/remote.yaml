name: remote
description: Nobody is there to answer questions
headless: true
parallel_admission: "off"  # confirm, warn or "off"
parallel_assessment: "off"  # "off", show or ask
