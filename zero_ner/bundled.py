def download_base():
    return "FacebookAI/roberta-base"
