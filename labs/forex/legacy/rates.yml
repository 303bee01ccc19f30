# Made-up mid-market rates: units of each currency for one US dollar.
USD: 1.0
EUR: 0.8342
GBP: 0.7405
JPY: 112.69
CHF: 0.9745
CAD: 1.2571
AUD: 1.2803
SEK: 8.2
KWD: 0.3018
IDR: 13565.0
