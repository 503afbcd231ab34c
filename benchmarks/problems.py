"""Thirty-two textbook integrals: the query that needs each, the integral as the peers get it, and its closed form."""

from typing import NamedTuple


class Problem(NamedTuple):
    name: str
    model: str
    query: str
    integrand: str
    """In Be, Ga (rate), IG, Nv (variance) and T (squared scale) for densities, and B for the beta function."""
    over: str
    """The ranges, innermost first. One over k is a sum."""
    closed_form: str


BINOMIAL = "p ~ Beta(a, b); k ~ Binomial(n, p)"
BB = "binomial(n,k)*B(a+k,b+n-k)/B(a,b)"
POISSON = "th ~ Gamma(a, rate=b); k ~ Poisson(n*th)"
NORMAL_GAMMA = "tau ~ Gamma(a, rate=b); mu ~ Normal(m, precision=lam*tau)"
NG = "Nv(mu,m,1/(lam*tau))*Ga(tau,a,b)"
BILATERAL = "(x, y) ~ BilateralPareto(a, b1, b1 + d)"
BP = "a*(a+1)*d**a*(y-x)**(-a-2)"
BOTH = "(y,b1+d,oo),(x,-oo,b1)"

# fmt: off
PROBLEMS = [Problem(*row) for row in (
    ("beta_kth_moment", "p ~ Beta(a, b)", "E[p^k]", "p**k*Be(p,a,b)", "(p,0,1)", "B(a+k,b)/B(a,b)"),
    ("betabin_pmf", BINOMIAL, "k", "binomial(n,k)*p**k*(1-p)**(n-k)*Be(p,a,b)", "(p,0,1)", BB),
    ("betabin_mean", "k ~ BetaBinomial(n, a, b)", "E[k]", f"k*{BB}", "(k,0,n)", "n*a/(a+b)"),
    ("betabin_var", "k ~ BetaBinomial(n, a, b)", "Var[k]", f"(k-n*a/(a+b))**2*{BB}", "(k,0,n)",
     "n*a*b*(a+b+n)/((a+b)**2*(a+b+1))"),
    ("betabin_mgf", BINOMIAL, "MGF[k]", f"exp(t*k)*{BB}", "(k,0,n)", "hyper([-n,a],[a+b],1-exp(t))"),
    ("betabin_postpred", f"{BINOMIAL}; j ~ Binomial(N, p)", "j | k",
     "binomial(N,j)*p**j*(1-p)**(N-j)*Be(p,a+k,b+n-k)", "(p,0,1)", "binomial(N,j)*B(a+k+j,b+n-k+N-j)/B(a+k,b+n-k)"),
    ("poisgam_evidence", "th ~ Gamma(a, rate=b)", "E[th^k*exp(-n*th)]", "th**k*exp(-n*th)*Ga(th,a,b)", "(th,0,oo)",
     "b**a*gamma(a+k)/(gamma(a)*(b+n)**(a+k))"),
    ("poisgam_pred", f"{POISSON}; j ~ Poisson(th)", "j | k", "th**j*exp(-th)/factorial(j)*Ga(th,a+k,b+n)", "(th,0,oo)",
     "gamma(a+k+j)/(gamma(a+k)*factorial(j))*(b+n)**(a+k)/(b+n+1)**(a+k+j)"),
    ("expgam_lomax", "th ~ Gamma(a, rate=b); z ~ Exponential(rate=th)", "z", "th*exp(-th*z)*Ga(th,a,b)", "(th,0,oo)",
     "a*b**a/(b+z)**(a+1)"),
    ("normnorm_evidence", "mu ~ Normal(m, var=w); x ~ Normal(mu, var=v)", "x", "Nv(x,mu,v)*Nv(mu,m,w)", "(mu,-oo,oo)",
     "Nv(x,m,v+w)"),
    ("ng_marg_tau", "(mu, tau) ~ NormalGamma(m, lam, a, b)", "tau", NG, "(mu,-oo,oo)", "Ga(tau,a,b)"),
    ("ng_marg_mu", NORMAL_GAMMA, "mu", NG, "(tau,0,oo)", "T(mu,2*a,m,b/(a*lam))"),
    ("ng_priorpred", f"{NORMAL_GAMMA}; x ~ Normal(mu, precision=tau)", "x", f"Nv(x,mu,1/tau)*{NG}",
     "(mu,-oo,oo),(tau,0,oo)", "T(x,2*a,m,b*(lam+1)/(a*lam))"),
    ("ng_evidence_n", f"{NORMAL_GAMMA}; assume S > 0, n > 0", "E[(tau/(2*pi))^(n/2)*exp(-tau*(S + n*(xb - mu)^2)/2)]",
     f"(tau/(2*pi))**(n/2)*exp(-tau*(S+n*(xb-mu)**2)/2)*{NG}", "(mu,-oo,oo),(tau,0,oo)",
     "gamma(a+n/2)/gamma(a)*b**a/(b+S/2+lam*n*(xb-m)**2/(2*(lam+n)))**(a+n/2)*sqrt(lam/(lam+n))*(2*pi)**(-n/2)"),
    ("scalemix_t", "tau ~ Gamma(nu/2, rate=nu/2); x ~ Normal(0, precision=tau)", "x",
     "Nv(x,0,1/tau)*Ga(tau,nu/2,nu/2)", "(tau,0,oo)", "T(x,nu,0,1)"),
    ("nig_marg_mu", "v ~ InverseGamma(a, scale=b); mu ~ Normal(m, var=v/lam)", "mu", "Nv(mu,m,v/lam)*IG(v,a,b)",
     "(v,0,oo)", "T(mu,2*a,m,b/(a*lam))"),
    ("unifpar_norm", "th ~ Pareto(a, b)", "E[th^(-n)*indicator(th > max(b, M))]", "th**(-n)*a*b**a*th**(-a-1)",
     "(th,Max(b,M),oo)", "a*b**a/((a+n)*Max(b,M)**(a+n))"),
    ("unifpar_pred", "th ~ Pareto(a + n, b); z ~ Uniform(0, th)", "z", "(a+n)*b**(a+n)*th**(-a-n-2)",
     "(th,Max(b,z),oo)", "(a+n)*b**(a+n)/((a+n+1)*Max(b,z)**(a+n+1))"),
    ("bipar_norm", BILATERAL, "P[x < y]", BP, "(x,-oo,b1),(y,b1+d,oo)", "1"),
    ("bipar_marg_x", BILATERAL, "x", BP, "(y,b1+d,oo)", "a*d**a*(b1+d-x)**(-a-1)"),
    ("bipar_marg_y", BILATERAL, "y", BP, "(x,-oo,b1)", "a*d**a*(y-b1)**(-a-1)"),
    ("bipar_mean_x", BILATERAL, "E[x]", f"x*{BP}", BOTH, "b1-d/(a-1)"),
    ("bipar_mean_y", BILATERAL, "E[y]", f"y*{BP}", "(x,-oo,b1),(y,b1+d,oo)", "b1+d+d/(a-1)"),
    ("gamgam_compound", "th ~ Gamma(a, rate=b); z ~ Gamma(c, rate=th)", "z", "Ga(z,c,th)*Ga(th,a,b)", "(th,0,oo)",
     "z**(c-1)*b**a/(B(a,c)*(b+z)**(a+c))"),
    ("geom_beta", "p ~ Beta(a, b); k ~ Geometric(p, start=0)", "k", "p*(1-p)**k*Be(p,a,b)", "(p,0,1)",
     "B(a+1,b+k)/B(a,b)"),
    ("negbin_beta", "p ~ Beta(a, b); k ~ NegativeBinomial(c, p)", "k",
     "gamma(c+k)/(gamma(c)*factorial(k))*p**c*(1-p)**k*Be(p,a,b)", "(p,0,1)",
     "gamma(c+k)/(gamma(c)*factorial(k))*B(a+c,b+k)/B(a,b)"),
    ("dirichlet3_norm", "(p, q) ~ Kernel(1, [0, 1], [0, 1 - p])", "E[p^(a - 1)*q^(b - 1)*(1 - p - q)^(c - 1)/2]",
     "p**(a-1)*q**(b-1)*(1-p-q)**(c-1)", "(q,0,1-p),(p,0,1)", "gamma(a)*gamma(b)*gamma(c)/gamma(a+b+c)"),
    ("t_variance", "x ~ StudentT(nu, 0, scale=1)", "E[x^2]", "x**2*T(x,nu,0,1)", "(x,-oo,oo)", "nu/(nu-2)"),
    ("invgam_mean", "v ~ InverseGamma(a, scale=b)", "E[v]", "v*IG(v,a,b)", "(v,0,oo)", "b/(a-1)"),
    ("laplace_mix", "v ~ Exponential(mean=2*b^2); x ~ Normal(0, var=v)", "x", "Nv(x,0,v)*exp(-v/(2*b**2))/(2*b**2)",
     "(v,0,oo)", "exp(-Abs(x)/b)/(2*b)"),
    ("beta_entropy", "p ~ Beta(a, b)", "Entropy[p]", "-Be(p,a,b)*((a-1)*log(p)+(b-1)*log(1-p)-log(B(a,b)))", "(p,0,1)",
     "log(B(a,b))-(a-1)*polygamma(0,a)-(b-1)*polygamma(0,b)+(a+b-2)*polygamma(0,a+b)"),
    ("kl_gamma", "z ~ Gamma(a, rate=b)", "KL(Gamma(a, rate=b), Gamma(c, rate=w))",
     "Ga(z,a,b)*(a*log(b)-c*log(w)-log(gamma(a))+log(gamma(c))+(a-c)*log(z)-(b-w)*z)", "(z,0,oo)",
     "(a-c)*polygamma(0,a)-log(gamma(a))+log(gamma(c))+c*(log(b)-log(w))+a*(w-b)/b"),
)]

POINT = {
    "a": "7/2", "b": "3/2", "c": "9/4", "d": "2", "b1": "1/2", "n": "6", "N": "4", "k": "2", "j": "3", "t": "1/5",
    "z": "7/4", "x": "-3/4", "y": "3", "m": "1/3", "mu": "1/2", "v": "5/4", "w": "2/3", "lam": "4/5", "tau": "6/5",
    "nu": "9/2", "S": "3", "xb": "1/4", "M": "2",
}
"""Where a result is compared with the closed form."""
# fmt: on


def in_sympy(text: str, assume: bool = False) -> object:
    """One of the texts above, as SymPy. With ``assume``, its symbols carry what a user would tell a peer."""
    import sympy as sp

    def symbol(name: str) -> sp.Symbol:
        kind = "real" if name in ("x", "y", "m", "mu", "t", "xb", "b1") else "positive"
        return sp.Symbol(name, **{kind: True, "integer": name in ("n", "N", "k", "j") or None} if assume else {})

    def student(x: sp.Expr, nu: sp.Expr, loc: sp.Expr, s2: sp.Expr) -> sp.Expr:
        constant = sp.gamma((nu + 1) / 2) / (sp.gamma(nu / 2) * sp.sqrt(nu * sp.pi * s2))
        return constant * (1 + (x - loc) ** 2 / (nu * s2)) ** (-(nu + 1) / 2)

    names = {
        **{name: symbol(name) for name in (*POINT, "p", "q", "th")},
        "B": sp.beta,
        "Be": lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b),
        "Ga": lambda x, a, b: b**a * x ** (a - 1) * sp.exp(-b * x) / sp.gamma(a),
        "IG": lambda x, a, b: b**a * x ** (-a - 1) * sp.exp(-b / x) / sp.gamma(a),
        "Nv": lambda x, m, v: sp.exp(-((x - m) ** 2) / (2 * v)) / sp.sqrt(2 * sp.pi * v),
        "T": student,
    }
    return sp.sympify(text, locals=names)
