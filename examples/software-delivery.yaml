# Settings for a software-delivery team. Copy this file to earshot.yaml at the top of your repository.

members:
  analyst: { role: requirements, profile: Gathers the requirements and keeps them current. }
  architect: { role: lead, groups: [engineering], profile: Owns the design and its interfaces. }
  developer: { role: developer, groups: [engineering], profile: Writes and fixes the code. }
  test-manager: { role: tester, profile: Plans the tests and signs off releases. }
  security: { role: security, profile: Reviews changes for security and privacy. }

# Every rule that matches applies, in order. A message must hold one entry of `contains`, and one of `with` too.
# Entries are whole words in any letter case, and * stands for any ending.
rules:
  # Even a quiet broadcast wakes the test manager, whose test plan depends on the requirements.
  - name: changed requirement
    when:
      contains: [requirement*, acceptance criteri*, user stor*]
      with: [chang*, updat*, revis*, amend*, modif*, rewr*, add, added, new, remov*, drop, dropped, no longer]
    then: { wake: test-manager }

  # earshot audit --tag gdpr lists these.
  - name: personal data
    when:
      contains: [GDPR, PII, personal data, personal information, personally identifiable, data subject*]
    then: { tag: gdpr, retain: true }

  # A copy is quiet: it rides along with the next turn.
  - name: external API change
    when:
      contains: [external API*, public API*, third party API*, partner API*, vendor API*]
      with: [chang*, updat*, modif*, break*, deprecat*, renam*, remov*, drop*, add, added, new, no longer]
    then: { copy: [architect, developer] }

  # A rule only raises a priority, so urgent stays urgent.
  - name: security is never below high
    when: { from: security }
    then: { priority: high }
