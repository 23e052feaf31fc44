from studies.models.questionnaires import Answer, Questionnaire, Respondent
from studies.models.runs import Run

__all__ = ["Answer", "Questionnaire", "Respondent", "Run"]
