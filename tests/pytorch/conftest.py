"""No extra brings PyTorch, so these tests run only when their file is named:

pip install -e ".[test,rl]" torch stable-baselines3 sb3-contrib supersuit
pytest tests/pytorch/test_learning_libraries.py
"""

collect_ignore_glob = ["test_*.py"]
