from studies.models.questionnaires import Answer, Questionnaire, Respondent
from studies.models.runs import Run
from studies.models.trials import Assignment, Trial, TrialGroup

__all__ = ["Answer", "Assignment", "Questionnaire", "Respondent", "Run", "Trial", "TrialGroup"]
