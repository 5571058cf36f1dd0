def finish_model(*a): raise NotImplementedError
