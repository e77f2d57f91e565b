# Three sinusoids, sampled at 1 kHz. The Data Fwd prediction becomes steady at about order 24.
F1=20
F2=47
F3=83
Y=SIN(2*PI*F1*X)+0.7*SIN(2*PI*F2*X+1)+0.5*SIN(2*PI*F3*X+2)

x start: 0
x end: 1.023
x step: 0.001
noise: 2.5
seed: 0
