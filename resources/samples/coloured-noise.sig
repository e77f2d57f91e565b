# y[t] = 1.6 y[t-1] - 0.9 y[t-2] + e[t], where e is white noise.
Y=AR(GAUSS(), 1.6, -0.9)

x start: 0
x end: 599
x step: 1
noise: 0
seed: 0
