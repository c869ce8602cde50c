# Copier updates only from the root of a git repository, so this file picks the template's folder.
---
!include templates/questions.yml
---
_subdirectory: "templates/[[= {'ascendc': 'ascendc_direct_invoke', 'ttx': 'triton_ttx'}[backend] =]]"
