# Two modes of a struck object. X is in seconds.
LOW=EXP(-X/0.35)*SIN(2*PI*23*X)
HIGH=0.6*EXP(-X/0.2)*SIN(2*PI*61*X+0.8)
Y=LOW+HIGH

x start: 0
x end: 0.499
x step: 0.001
noise: 5
seed: 0
